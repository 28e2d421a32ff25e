import json
import tarfile
from pathlib import Path

import pytest

from kpipe.errors import InputError
from kpipe.storage.names import Names
from kpipe.storage.store import Store
from kpipe.tasks.naming import default_name
from kpipe.tasks.sources import Source


@pytest.fixture
def label(run, encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_label(name, *texts, **options):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("\n".join(json.dumps({"text": text}) for text in texts))
        return run("label-documents", source=name, encoder=encoder, **options)

    return write_and_label


@pytest.fixture
def old_store(store):
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "store-format-1.tar.xz") as archive:
        archive.extractall(store, filter="data")
    return Store.open()


def test_a_default_name_stays_with_its_source(label, sql, cli, tmp_path, store):
    label("a/train.jsonl", "Copper bends.")
    with pytest.raises(InputError, match=r"already a corpus 'train', made from .*a/train.jsonl.*-p corpus="):
        label("b/train.jsonl", "Glass breaks.")
    of_a = label(str(tmp_path / "b/../a/train.jsonl"), "Granite lasts.").artifact_id
    assert sql("SELECT corpus, text FROM sentences") == [("train", "Granite lasts.")]

    label("b/train.jsonl", "Glass breaks.", corpus="train")
    with pytest.raises(InputError, match=r"made from .*b/train.jsonl"):
        default_name("corpus", Source.of_files("a/train.jsonl"))
    cli("use", "train", of_a)
    assert default_name("corpus", Source.of_files("a/train.jsonl")) == "train"


def test_a_damaged_pointer_is_mended_by_its_own_source_alone(label, sql, store):
    label("a/train.jsonl", "Copper bends.")
    (store / "names" / "corpus" / "train.json").write_text("{")
    with pytest.raises(InputError, match="already a corpus 'train'"):
        label("b/train.jsonl", "Glass breaks.")
    label("a/train.jsonl", "Copper bends.")
    assert sql("SELECT corpus, text FROM sentences") == [("train", "Copper bends.")]


def test_a_users_file_leaves_the_built_in_sample_its_name(label, sql):
    for text in ("Copper bends.", "Glass breaks."):
        label("sample.jsonl", text)
        assert sql("SELECT corpus, text FROM sentences") == [("my-sample", text)]
    assert default_name("corpus", Source.of_wiki("sample")) == "sample"


def test_the_runs_of_a_format_1_store_say_whose_each_name_is(old_store):
    assert default_name("corpus", Source.of_wiki("wiki.xml")) == "wiki"
    assert default_name("model", Source.of_corpora(["wiki"])) == "wiki"
    for space, source in [
        ("corpus", Source.of_wiki("other/wiki.xml")),
        ("corpus", Source.of_files("docs.csv")),
        ("model", Source.of_corpora(["best"])),
    ]:
        with pytest.raises(InputError, match=f"already a {space}"):
            default_name(space, source)


def test_a_relative_path_in_a_format_1_store_must_also_share_a_text(old_store, label, sql):
    corpora = Names(old_store, "corpus")
    corpora.point("gold", build := corpora.current("docs"))  # made from gold.jsonl, in an unknown folder
    with pytest.raises(InputError, match="no text in common"):
        label("gold.jsonl", "Copper bends.")
    assert corpora.current("gold") == build
    texts = str(build.inputs[0].files()[0]).replace("'", "''").replace("[", "[[]")
    ((known,),) = sql(f"SELECT text FROM '{texts}' LIMIT 1")
    assert label("gold.jsonl", "Copper bends.", known).artifact_id == corpora.current("gold").key


def test_a_scienceie_model_keeps_its_default_name_from_other_data(old_store, run):
    models = Names(old_store, "model")
    models.point("scienceie", models.current("best"), Source.of_brat("brat").location)
    assert default_name("model", Source.of_brat("brat")) == "scienceie"
    with pytest.raises(InputError, match=r"already a model 'scienceie'.*-p name="):
        run("train-scienceie", data="other")
    with pytest.raises(InputError, match="-p scienceie_name="):
        run("build-all", source="new.xml", data="other")
