"""`kpipe.fit`, on a tiny encoder that the default scorer has never seen."""

import json

import numpy as np
import pytest
import torch

import kpipe
from kpipe.extraction.memory import COUNTS, hashes_of
from kpipe.fitting import collection
from kpipe.fitting.counting import count_texts, remember
from kpipe.fitting.examples import read_examples
from kpipe.metrics.at_k import f1_of_all
from tests import samples


def in_style(seeds, terms):
    """Texts, with those of the terms that they hold as their keyphrases."""
    texts = [samples.prose(seed) for seed in seeds]
    return texts, [[term for term in terms if term in text] for text in texts]


def f1(model, texts, gold):
    return f1_of_all([[found.text for found in each] for each in model.extract(texts, top=None)], gold)


@pytest.fixture(scope="module")
def of_tasks(encoder):
    return kpipe.fit(*in_style(range(30), samples.TASKS), [samples.prose(99)], encoder=encoder)


def test_each_collection_gets_its_own_style(of_tasks, encoder):
    of_processes = kpipe.fit(*in_style(range(30), samples.PROCESSES), encoder=encoder)
    tasks, processes = (in_style(range(200, 230), terms) for terms in (samples.TASKS, samples.PROCESSES))
    assert f1(of_tasks, *tasks) > 0.9 > 0.7 > f1(kpipe.load(encoder=encoder), *tasks)
    assert f1(of_processes, *processes) > 0.9 > 0.1 > f1(of_tasks, *processes)
    assert of_tasks.summary.after["f1_of_labels"] > 0.9 > 0.7 > of_tasks.summary.before["f1_of_labels"]


def test_gold_with_no_pattern_does_not_score_well_when_held_out(encoder):
    """Each text's own gold is in the counts. If that reached its features, this would score near 1."""
    chance = np.random.default_rng(0)
    nouns = [[f"Zor{a}{b}ite" for b in "klmnprstvz"] for a in "bcdfghjklmnprstvwxyz"]
    texts = [" ".join(f"They found {noun} there." for noun in of_text) for of_text in nouns]
    model = kpipe.fit(texts, [[str(chance.choice(of_text))] for of_text in nouns], encoder=encoder)
    assert model.summary.after["f1_of_labels"] < 0.4


def test_the_summary_counts_copies_once_and_texts_without_gold_as_unlabelled(encoder, monkeypatch):
    monkeypatch.setattr(collection, "MAX_TRAINED_CHARACTERS", 1)  # the sixth text is only counted
    texts = [f"Plate {number} was cut from granite." for number in range(8)]
    gold = [["Granites", "marble"]] * 6 + [[], None]
    state = torch.get_rng_state()
    model = kpipe.fit([*texts, texts[0]], [*gold, ["granite"]], [texts[1], "Slate is soft."], encoder=encoder)
    summary = model.summary
    assert (summary.n_documents, summary.n_unlabelled, summary.n_held_out, summary.gold_present) == (
        6,
        3,
        5,
        0.5,
    )
    assert "50% of the keyphrases occur" in str(summary)
    granite, marble = model.scorer.memory.look_up(hashes_of(["granite", "marble"]))
    assert (granite[COUNTS.index("gold")], granite[COUNTS.index("seen")]) == (6, 8)
    assert marble[COUNTS.index("gold, but no candidate")] == 6
    assert torch.equal(state, torch.get_rng_state())


def test_counting_needs_no_encoder(encoder):
    labeller, (texts, gold) = kpipe.load(encoder=encoder), in_style(range(6), samples.TASKS)
    encoded = remember(read_examples(labeller, texts, gold), [])
    counted = remember([], count_texts(labeller, zip(texts, gold, strict=True)))
    np.testing.assert_array_equal(encoded.hashes, counted.hashes)
    np.testing.assert_allclose(encoded.counts, counted.counts, atol=1e-4)


def test_a_saved_labeller_gives_the_same_phrases_and_holds_none_in_clear(of_tasks, encoder, tmp_path):
    for _ in range(2):
        of_tasks.save(tmp_path / "model")
    loaded, texts = kpipe.load(tmp_path / "model"), [samples.prose(300), ""]
    assert loaded.extract(texts, top=None) == of_tasks.extract(texts, top=None)
    assert loaded.summary == of_tasks.summary
    assert "hold your phrases as hashes" in (tmp_path / "model/README.md").read_text("utf-8")
    assert str(encoder) not in (tmp_path / "model/config.json").read_text()
    assert not [file for file in (tmp_path / "model").glob("*.*") if b"bridge design" in file.read_bytes()]


def test_saving_overwrites_nothing_else(of_tasks, tmp_path):
    (tmp_path / "README.md").write_text("Mine.")
    with pytest.raises(kpipe.InputError, match="overwrite"):
        of_tasks.save(tmp_path)
    assert (tmp_path / "README.md").read_text() == "Mine."


def test_another_encoder_under_the_same_name_is_refused(of_tasks, tmp_path):
    of_tasks.save(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"encoder": samples.MINILM}))
    with pytest.raises(kpipe.InputError, match="fitted with other weights"):
        kpipe.load(tmp_path)


@pytest.mark.parametrize(
    ("texts", "keyphrases", "error", "message"),
    [
        (["Granite is hard."] * 9, [["granite"]] * 9, kpipe.InputError, "Too few documents.* got 1"),
        (
            list(map(samples.prose, range(9))),
            [["moon"]] * 9,
            kpipe.InputError,
            "Only 0 of the 9 keyphrases occur",
        ),
        (["a", "b"], [["a"]], kpipe.InputError, "2 texts, but 1 lists"),
        (["a", "b"], ["a; b", "c"], TypeError, r"`keyphrases\[0\]` must be a list"),
        ("text", [["a"]], TypeError, "`texts` must be a list"),
    ],
)
def test_what_cannot_be_learned_from_is_refused(encoder, texts, keyphrases, error, message):
    with pytest.raises(error, match=message):
        kpipe.fit(texts, keyphrases, encoder=encoder)


def test_a_collection_that_names_only_a_piece_of_each_term_gets_pieces(encoder, of_tasks):
    pieces = ["annealing", "cutting", "cooling", "distillation"]
    model = kpipe.fit(*in_style(range(40), pieces), encoder=encoder)
    assert f1(model, *in_style(range(200, 230), pieces)) > 0.8
    assert not model.scorer.keeps_terms_whole
    assert of_tasks.scorer.keeps_terms_whole
