"""What a ScienceIE model depends on is in its keys, and in its folder."""

import json
import shutil
from dataclasses import replace

import pytest

import kpipe
from kpipe.errors import InputError
from kpipe.flows import algorithm_1
from kpipe.labelling.spec import load_labeller
from kpipe.languages import ENGLISH
from kpipe.scienceie.data import analysis, knowledge
from kpipe.scienceie.recipes import RECIPES
from kpipe.storage.lookup import find_model
from kpipe.storage.store import Store
from kpipe.tasks.scienceie import generator
from kpipe.tasks.scienceie.system import find_salience
from kpipe.text.tags import load_pipeline


class TrainingBeganError(Exception):
    pass


@pytest.fixture
def train(built, store, run, encoder):
    """Runs the flow that made the model `plain`, in a copy of its store."""
    shutil.copytree(built.root, store)
    same = {"name": "plain", "epochs": 2, "data": built.brat, "encoder": encoder, "wikipedia": built.dump}
    return lambda **changes: run("train-scienceie", **same | changes)


def test_another_precision_or_analysis_trains_anew(train, monkeypatch):
    def stop(*_):
        raise TrainingBeganError

    monkeypatch.setattr(generator, "train_and_save", stop)
    assert "reused" in train().headline
    with monkeypatch.context() as patch:
        patch.setenv("KPIPE_PRECISION", "bfloat16")
        with pytest.raises(TrainingBeganError):
            train()
    monkeypatch.setattr(analysis, "ENGLISH", replace(ENGLISH, stemmer="english"))
    with pytest.raises(TrainingBeganError):
        train()


def test_another_encoder_for_salience_fits_the_ranker_anew_and_nothing_else(train, encoder, monkeypatch):
    before = find_model("plain")
    monkeypatch.setitem(ENGLISH.encoders, "salience", encoder)
    train()
    assert find_model("plain").key != before.key
    assert find_model("plain").inputs == before.inputs


def test_the_papers_recipe_looks_for_no_encoder_for_salience(full_store, monkeypatch):
    monkeypatch.delattr(knowledge, "LabellerSpec")
    (data,) = [used for used in find_model("paper").inputs if used.kind == "training-data"]
    assert find_salience.fn(data, RECIPES["paper"].ranker) is None


def test_a_model_runs_without_the_pipeline_that_it_was_trained_with(train, tmp_path, monkeypatch):
    pipeline = shutil.copytree(ENGLISH.pipeline.fetch(), tmp_path / "pipeline")
    monkeypatch.setenv("KPIPE_SPACY", str(pipeline))
    train(epochs=1)
    copy = shutil.copytree(find_model("plain").folder, tmp_path / "copy")
    shutil.rmtree(pipeline)
    shutil.rmtree(Store.open().root)

    # `salience` tags the text too, but dev may have dropped it. Its column is the last, so it can be added.
    ranker = json.loads((copy / "ranker" / "ranker.json").read_text())
    ranker["groups"] = RECIPES["best"].ranker.groups
    (copy / "ranker" / "ranker.json").write_text(json.dumps(ranker))
    # A new process has no pipeline loaded.
    load_pipeline.cache_clear()
    load_labeller.cache_clear()
    (found,) = kpipe.load(copy).extract(["In 1950 we treated copper wire by laser cutting."])
    assert "copper wire" in [keyphrase.text for keyphrase in found]


def test_a_generator_keeps_only_what_it_learned_and_the_scores_that_are_read(full_store):
    generators = list(Store.open().artifacts("*generator"))
    assert {name for each in generators for name in each.manifest.files} == {
        "learned.safetensors",
        "held-out.safetensors",
    }


def test_fast_learns_once_from_what_the_stored_best_model_labels(full_store):
    inputs = {used.kind: used for used in find_model("fast").inputs}
    assert inputs.keys() == {"training-data", "round", "taught-generator"}
    assert find_model("plain") in inputs["round"].inputs
    before, after = full_store.summaries["fast"].tables[0]
    assert (before["round"], after["round"]) == (0, 1)
    assert "g typed f1" in before
    assert {"accepted", "q precision", "g typed f1"} <= after.keys()


def test_fast_says_when_it_had_no_text_to_be_taught_on_and_then_trains_no_teacher(
    train, encoder, monkeypatch
):
    monkeypatch.delattr(algorithm_1, "label_with_teacher")
    summary = train(recipe="fast", name="fast", learner=encoder, unlabelled_words=0)
    assert "No round ran" in summary.headline


def test_only_fast_takes_a_learner(train, encoder):
    with pytest.raises(InputError, match="Only `recipe=fast`"):
        train(learner=encoder)


def test_fast_reads_any_text_without_spacy(full_store, monkeypatch):
    monkeypatch.delattr(analysis, "analyse")
    texts = ["", "?!", "the", "We treated copper wire by laser cutting."]
    model = kpipe.load("fast")
    assert [model.extract([text])[0] for text in texts[:2]] == [[], []]
    assert len(model.extract(texts)) == len(texts)
