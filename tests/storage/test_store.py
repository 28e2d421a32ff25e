import json
import multiprocessing
import os
import signal
import tarfile
from pathlib import Path

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kpipe
from kpipe.errors import InputError
from kpipe.storage import garbage, runs
from kpipe.storage.names import Names
from kpipe.storage.needs import find_needs
from kpipe.storage.store import Derivation, Store

VIEWS = [
    "sentences",
    "keyphrases",
    "candidates",
    "document_keyphrases",
    "builds",
    "runs",
    "artifacts",
    "lineage",
    "models",
    "metrics",
    "drops",
    "accepted_phrases",
]


def produce(store, value, inputs=(), version=1, made=None, run_id=None, **notes):
    def make(draft):
        (draft.folder / "value").write_text(str(value))
        (made if made is not None else []).append(value)

    derivation = Derivation(
        kind="thing",
        version=version,
        parameters={"value": value},
        notes=notes,
        inputs=[("from", a) for a in inputs],
    )
    return store.produce(derivation, make, run_id)


def unneeded(store, unfinished):
    return garbage.find(store, find_needs(store, keep=1, unfinished=unfinished))


def test_an_empty_store_has_every_view(sql):
    assert [sql(f"SELECT count(*) FROM {view}") for view in VIEWS] == [[(0,)]] * len(VIEWS)


def test_the_key_follows_parameters_inputs_and_version_but_not_notes():
    store, made = Store.open(), []
    first = produce(store, 1, made=made)
    assert produce(store, 1, made=made, note="other") == first
    assert len({first, produce(store, 2), produce(store, 1, [first]), produce(store, 1, version=2)}) == 4
    assert made == [1]


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_text("7"),
        lambda path: path.with_name("manifest.json").write_text("{"),
    ],
)
def test_a_damaged_artefact_is_made_again(damage):
    (file,) = produce(store := Store.open(), 1).files()
    damage(file)
    assert produce(store, 1).files()[0].read_text() == "1"


def test_silent_decay_is_found_by_verify_and_then_rebuilt():
    artifact = produce(store := Store.open(), 1)
    artifact.files()[0].write_text("7")
    os.utime(artifact.files()[0], (0, 0))
    assert artifact.is_whole()
    assert "is altered" in artifact.verify()[0]
    assert produce(store, 1).files()[0].read_text() == "1"


def die_while_writing(root):
    def make(draft):
        (draft.folder / "value").write_text("half")
        os.kill(os.getpid(), signal.SIGKILL)

    with runs.recorded_run(Store(root), "doomed", "flow", {}):
        Store(root).produce(
            Derivation(kind="thing", version=1, parameters={"value": 1}, notes={}, inputs=[]), make
        )


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_killed_writer_shows_nothing_and_holds_no_lock(sql):
    store = Store.open()
    writer = multiprocessing.get_context("fork").Process(target=die_while_writing, args=[store.root])
    writer.start()
    writer.join()
    assert sql("SELECT count(*) FROM artifacts") == [(0,)]
    assert produce(store, 1).files()[0].read_text() == "1"
    runs.mark_crashed(store)
    assert sql("SELECT state FROM runs") == [("crashed",)]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 3), st.booleans()), max_size=6))
def test_gc_frees_exactly_what_no_name_needs(tmp_path_factory, steps):
    store, current = Store(tmp_path_factory.mktemp("gc")), {}
    for name, value, collect in steps:
        base = produce(store, value % 2)
        Names(store, "model").point(name, top := produce(store, value, [base]))
        current[name] = {base, top}
        if collect:
            garbage.free(store, unneeded(store, unfinished=False), keep=1, unfinished=False)
            assert set(store.artifacts()) == set().union(*current.values())
    assert all(artifact.is_whole() for needed in current.values() for artifact in needed)


def test_gc_spares_what_a_run_uses_even_if_it_was_listed_and_what_a_failed_run_left():
    store = Store.open()
    source = produce(store, 0)
    orphan = produce(store, 1, [source])
    listed = unneeded(store, unfinished=True)

    def failing_run():
        with runs.recorded_run(store, "live", "flow", {}):
            produce(store, 1, [source], run_id="live")
            assert garbage.free(store, listed, keep=1, unfinished=True) == []
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        failing_run()
    assert unneeded(store, unfinished=False) == []
    assert unneeded(store, unfinished=True) == listed == sorted([source.folder, orphan.folder])


def test_an_open_connection_sees_a_name_move():
    store = Store.open()
    with kpipe.connect() as connection:
        for value in (1, 2, 1, 2):
            Names(store, "corpus").point("c", artifact := produce(store, value))
            assert connection.sql("SELECT build_id FROM corpora").fetchall() == [(artifact.key,)]


def test_a_newer_format_is_refused(store):
    Store.open()
    (store / "store.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match=r"format 99.*upgrade kpipe"):
        kpipe.connect()


def test_a_store_of_format_1_opens_whole_wherever_it_is_put(store, sql, cli):
    """The archive must never change: it stands for what users have stored."""
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "store-format-1.tar.xz") as archive:
        archive.extractall(store, filter="data")
    assert all(sql(f"SELECT count(*) FROM {view}")[0][0] for view in VIEWS)
    assert sql("SELECT corpus, count(*) FROM sentences GROUP BY 1 ORDER BY 1") == [
        ("docs", 60),
        ("wiki", 300),
    ]
    assert cli("verify").status == 0
    text = "In 1950 we treated copper wire by laser cutting for crack detection."
    for name in ("wiki", "best", store / "exported-paper-model"):
        assert "copper wire" in [keyphrase.text for keyphrase in kpipe.load(name).extract([text])[0]]
    with duckdb.connect(cli("catalog").out.strip(), read_only=True) as catalog:
        assert catalog.sql("SELECT count(*) FROM sentences").fetchall() == [(360,)]


def test_a_store_of_format_2_opens_whole_wherever_it_is_put(store, sql, cli):
    """Nor must this one. Its `docs` were labelled by a fitted labeller, and a later build is held back."""
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "store-format-2.tar.xz") as archive:
        archive.extractall(store, filter="data")
    empty = [view for view in [*VIEWS, "documents", "terms"] if not sql(f"FROM {view} LIMIT 1")]
    assert empty == ["drops", "accepted_phrases"]  # its sources were clean, and its round accepted nothing
    assert sql("SELECT corpus, labeller, sentences FROM builds WHERE is_current ORDER BY 1") == [
        ("docs", "docs-labeller", 150),
        ("wiki", "salience", 150),
    ]
    assert sql("SELECT metadata ->> 'year' FROM documents WHERE corpus = 'docs' AND doc_id = '1'") == [
        ("2001",)
    ]
    assert cli("verify").status == 0
    assert "held back" in cli("use", "docs").out
    text = "In 1950 we treated copper wire by laser cutting for crack detection."
    for name, material_score in (("docs", 0.0157), ("docs-labeller", 0.0027)):
        scores = dict(keyphrase[:2] for keyphrase in kpipe.load(name).extract([text], top=3)[0])
        assert scores.pop("copper wire") == pytest.approx(material_score, rel=0.05)
        assert scores == pytest.approx({"laser cutting": 1, "crack detection": 1}, abs=0.002)
    assert kpipe.load("best").extract([text])[0][0].mentions == ((19, 30, "Material"),)


def test_a_store_of_format_2_with_several_languages_opens_whole(store, sql, cli):
    """Nor this one. It has a corpus in three languages and one that is not read, and a French tagger."""
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "store-format-2-languages.tar.xz") as archive:
        archive.extractall(store, filter="data")
    mentions = "SELECT language, count(phrase) FROM documents LEFT JOIN keyphrases USING (doc_id) GROUP BY 1"
    assert sorted(sql(mentions)) == [("en", 4), ("fr", 32), ("pl", 0), ("zh", 5)]
    assert list(Names(Store.open(), "corpus").current("mixed").manifest.labellers) == ["fr", "en", "zh"]
    assert cli("verify").status == 0
    text = "En Bretagne, les réseaux électriques (RE) dépendent du vent. Un réseau électrique y coûte cher."
    scores = dict(keyphrase[:2] for keyphrase in kpipe.load("mixed").extract([text], top=2)[0])
    assert scores == pytest.approx({"réseaux électriques": 0.71, "Bretagne": 0.483}, abs=0.005)


def test_a_store_with_models_of_format_3_opens_whole(store, sql, cli):
    """Nor this one. It has the ScienceIE models `best` and `fast`."""
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "store-format-3.tar.xz") as archive:
        archive.extractall(store, filter="data")
    assert sql("SELECT model, count(*) FROM accepted_phrases GROUP BY 1") == [("fast", 191)]
    assert cli("verify").status == 0
    text = "In 1950 we treated copper wire by laser cutting for crack detection."
    (found,) = kpipe.load("fast").extract([text])
    assert [keyphrase.mentions[0].type for keyphrase in found] == ["Material", "Task", "Process"]
    assert [keyphrase.score for keyphrase in found] == pytest.approx([0.956, 0.882, 0.706], abs=0.02)
    assert (19, 30, "Material") in [each.mentions[0] for each in kpipe.load("best").extract([text])[0]]
