"""What a ScienceIE model depends on is in its keys, and in its folder."""

import json
import shutil
from dataclasses import replace

import pytest

import kpipe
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


def test_a_fold_keeps_only_the_scores_that_are_read(full_store):
    folds = list(Store.open().artifacts("generator"))
    assert {path.name for fold in folds for path in fold.folder.glob("*.safetensors")} == {
        "held-out.safetensors"
    }
