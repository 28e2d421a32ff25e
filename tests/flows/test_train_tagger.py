import json
import shutil

import pytest

from kpipe.errors import InputError
from tests import samples


def test_three_documents_train_but_corpora_with_different_labellers_do_not(run, encoder, sql, tmp_path):
    source = tmp_path / "three.jsonl"
    source.write_text("".join(json.dumps({"text": samples.prose(seed)}) + "\n" for seed in range(3)))
    for labeller in ("salience", "cosine"):
        run("label-documents", source=source, corpus=f"by-{labeller}", labeller=labeller, encoder=encoder)
    with pytest.raises(InputError, match="different labellers"):
        run("train-tagger", corpus="by-salience,by-cosine", encoder=encoder)
    run("train-tagger", corpus="by-salience", epochs=1)
    assert sql("SELECT name FROM models") == [("by-salience",)]


def test_a_default_name_does_not_take_over_another_corpus_tagger(built, store, run):
    shutil.copytree(built.root, store)
    run("train-tagger", corpus="wiki", name="docs", epochs=4)
    with pytest.raises(InputError, match="already a model 'docs'"):
        run("train-tagger", corpus="docs")
