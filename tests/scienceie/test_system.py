import shutil

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from sklearn.ensemble import RandomForestRegressor

import kpipe
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.fine_tuning import LearningEncoder
from kpipe.encoding.hardware import Hardware
from kpipe.errors import InputError
from kpipe.extraction.candidates import Spans
from kpipe.scienceie.analysis import Analysis
from kpipe.scienceie.brat import Passage, Span
from kpipe.scienceie.candidates import Candidates
from kpipe.scienceie.decoding import without_rivals
from kpipe.scienceie.forests import Forest
from kpipe.scienceie.generator import Beliefs, teach
from kpipe.scienceie.identifier import Identifier
from kpipe.scienceie.knowledge import Knowledge, read_glove
from kpipe.scienceie.span_model import SpanTagger
from kpipe.scienceie.system import load_generator
from kpipe.storage.lookup import find_model
from kpipe.training.schedule import Schedule
from tests import samples

TEXT = "In 1950 we treated copper wire by laser cutting for crack detection."


def test_a_forest_as_arrays_predicts_what_scikit_learn_does():
    features = np.random.default_rng(0).normal(size=(300, 5)).astype(np.float32)
    model = RandomForestRegressor(oob_score=True, random_state=0)
    forest, unseen = Forest.fit(model, features, features[:, :2] ** 2, np.ones(300))
    np.testing.assert_allclose(forest.predict(features + 0.1), model.predict(features + 0.1), atol=1e-5)
    np.testing.assert_allclose(unseen, model.oob_prediction_, atol=1e-5)


def test_likely_spans_may_nest_but_never_cross():
    spans = Spans(np.array([0, 1, 2, 0, 9]), np.array([3, 3, 5, 1, 10]))
    assert without_rivals(spans, np.array([0.9, 0.6, 0.8, 0.3, 0.1]), 0.2).tolist() == [
        True,
        True,
        False,
        False,
        False,
    ]


def test_glove_files(tmp_path):
    (tmp_path / "g.txt").write_text("copper 1 2\nwire 3 4\n")
    tokenizer, table = read_glove(tmp_path / "g.txt")
    assert table[tokenizer.encode("wire absent").ids] / table[1, 0] == pytest.approx(
        np.array([[3, 4], [0, 0]])
    )
    (tmp_path / "g.txt").write_text("copper 1 2\nwire 3\n")
    with pytest.raises(InputError, match="line 2"):
        read_glove(tmp_path / "g.txt")


@pytest.mark.parametrize("name", ["paper", "best"])
def test_uncovered_words_of_augmented_text_are_unknown_and_q_weighs_the_rest(full_store, name):
    folder = find_model(name).folder
    generator, analysis = (
        load_generator(folder / "generator"),
        Analysis([TEXT], Knowledge(folder / "knowledge")),
    )

    @torch.no_grad()
    def loss(*spans, partial):
        targets = analysis.targets([Passage("p", TEXT, spans, partial)], ["Material", "Process", "Task"])
        return generator.read(analysis).loss(np.array([0]), targets).item()

    assert loss(partial=True) == pytest.approx(0, abs=1e-4)
    whole, half = (loss(Span(19, 30, "Task", weight), partial=True) for weight in (1, 0.5))
    assert 0 < whole < loss(Span(19, 30, "Task"), partial=False)
    assert half == pytest.approx(whole / 2)


def test_the_span_model_learns_nested_spans(full_store, encoder, tmp_path):
    passages = [Passage("p", TEXT, (Span(19, 30, "Material"), Span(19, 47, "Process")))] * 8
    analysis = Analysis([TEXT] * 8, Knowledge(find_model("best").folder / "knowledge"))
    torch.manual_seed(0)
    generator = SpanTagger.pretrained(Checkpoint.find(encoder), 2)
    schedule = Schedule(epochs=15, patience=15, learning_rate=0.01, batch_words=30)
    history = teach(
        generator,
        (analysis, passages),
        (analysis, passages),
        ["Material", "Process"],
        schedule,
        tmp_path / "c",
    )
    assert history[-1]["typed_f1"] == 1


@pytest.mark.parametrize("kind", ["Roberta", "MPNet"])
def test_a_saved_span_model_believes_what_it_did_in_training(full_store, tmp_path, kind):
    texts = [TEXT, samples.prose(0, 90), "Wire."]
    analysis = Analysis(texts, Knowledge(find_model("best").folder / "knowledge"))
    folder = samples.write_encoder(tmp_path / "pretrained", kind)
    learning = SpanTagger(
        LearningEncoder(Checkpoint.find(str(folder)), Hardware.detect(), 384, n_layers=1), 2
    )
    learning.save(tmp_path)
    before, after = (generator.believe(analysis) for generator in (learning, load_generator(tmp_path)))
    sums = [np.bincount(beliefs.first, beliefs.probabilities.sum(1)) for beliefs in (before, after)]
    assert sums[0].sum() > 1
    np.testing.assert_allclose(*sums, atol=0.003)  # a span at the edge of being kept may differ


def test_with_no_round_g_is_the_mean_of_its_folds(full_store):
    model = find_model("plain")
    folds = [used for used in model.inputs if used.kind == "generator"]
    for name in ("span-head.safetensors", "encoder/model.safetensors"):
        mean, *parts = (load_file(artifact.folder / "generator" / name) for artifact in (model, *folds))
        assert any(not np.array_equal(parts[0][key], parts[3][key]) for key in mean)
        for key, weight in mean.items():
            np.testing.assert_allclose(weight, np.mean([part[key] for part in parts], 0), atol=1e-6)


def test_an_abbreviation_has_no_long_form_in_the_text_before(full_store):
    def n_abbreviations(texts):
        analysis = Analysis(texts, Knowledge(find_model("best").folder / "knowledge"))
        beliefs = Beliefs(np.array([0, 3]), np.array([2, 4]), np.ones((2, 1)), np.ones(2, bool))
        return len(Candidates(analysis, beliefs, ["generator"]).abbreviations[0])

    assert n_abbreviations(["copper wire (CW)"]) == 1
    assert n_abbreviations(["copper wire", "(CW)"]) == 0


def test_a_round_changes_only_the_linear_layer_of_q_and_lowers_its_scores(full_store):
    rounds = [
        Identifier.load(used.folder)
        for used in find_model("paper").inputs
        if used.kind in ("identifier", "round")
    ]
    first, last = rounds[0], rounds[-1]
    assert len(rounds) == 4
    assert all(
        np.array_equal(a.values, b.values)
        for a, b in zip(first.stack.forests, last.stack.forests, strict=True)
    )
    assert last.stack.combine(first.real_votes).sum() < first.stack.combine(first.real_votes).sum()


def test_it_finds_typed_mentions_from_a_copied_folder(full_store, tmp_path):
    (found,) = kpipe.load(shutil.copytree(find_model("paper").folder, tmp_path / "copy")).extract([TEXT])
    types = {keyphrase.text: keyphrase.mentions[0].type for keyphrase in found}
    assert types == {"copper wire": "Material", "laser cutting": "Process", "crack detection": "Task"}
