import json
import shutil
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch

import kpipe
from kpipe.corpus.splits import split_corpora
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.vectors import piece_vectors
from kpipe.languages import ENGLISH
from kpipe.storage.lookup import find_model
from kpipe.tagger import form_table
from kpipe.tagger.corpus import Corpus
from kpipe.tagger.features import Features
from kpipe.tagger.model import Tagger
from kpipe.tagger.network import Sizes, TaggerNetwork
from kpipe.tagger.tanh import rational_tanh_in_place
from kpipe.text.words import Words
from tests import samples


def test_numpy_gives_what_torch_gives(encoder):
    tokenizer, vectors = piece_vectors(Checkpoint.find(encoder))
    network = TaggerNetwork(vectors, Sizes(), 3).eval()
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.1)
    texts = ["Unheard-of words like xylophones.", *(samples.prose(seed, 1 + seed % 3) for seed in range(6))]
    expected = []
    for text in texts:
        features = Features.of(Words.split([text]).spellings, tokenizer)
        arrays = features.pieces.ids, features.pieces.bounds, features.shapes[None], features.endings[None]
        expected.append(network(*map(torch.from_numpy, arrays))[0].detach())
    tagger = Tagger({name: value.numpy() for name, value in network.state_dict().items()}, tokenizer)
    np.testing.assert_allclose(tagger.read(Words.split(texts))[0], torch.cat(expected), atol=1e-4)


def test_it_holds_out_the_words_that_an_export_holds_out(full_store, cli, tmp_path):
    (file,) = find_model("wiki").inputs[0].files("sentences-*")
    splits = split_corpora([[file]])
    corpus = Corpus.read([file], splits, ENGLISH, 0, np.ones(len(splits), bool))
    cli("export", "wiki", tmp_path / "out")
    for name, words in zip(("train", "validation", "test"), corpus.split(), strict=True):
        exported = pq.read_table(tmp_path / "out" / "data" / f"{name}-00000.parquet")["words"]
        assert [
            corpus.forms[form] for form in corpus.form_ids[words]
        ] == exported.combine_chunks().flatten().to_pylist()


def test_it_learns_the_labels_and_reports_the_papers_table(full_store, sql):
    scores = dict(
        sql("SELECT metric, value FROM metrics WHERE model = 'wiki' AND dataset = 'held-out pages'")
    )
    assert min(scores["keyword_f1"], scores["non_keyword_f1"]) > 0.95
    assert 0 < scores["keyword_share"] < scores["all_nouns_and_adjectives_keyword_f1"]


def test_its_folder_runs_anywhere_without_torch_or_spacy(full_store, tmp_path):
    shutil.copytree(find_model("wiki").folder, tmp_path / "shared")
    program = (
        "import sys, kpipe; print(kpipe.load('shared').extract(['We treated copper wire.'])[0][0].text);"
        "print({'torch', 'spacy', 'transformers', 'prefect'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
        == "copper wire\nset()\n"
    )


def test_a_damaged_or_newer_folder_is_refused(full_store, tmp_path):
    folder = shutil.copytree(find_model("wiki").folder, tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(kpipe.InputError, match="damaged"):
        kpipe.load(folder)
    (folder / "config.json").write_text(json.dumps({"kpipe_model": "tagger", "format": 99}))
    with pytest.raises(kpipe.InputError, match="upgrade kpipe"):
        kpipe.load(folder)


def test_many_distinct_words_need_bounded_memory(full_store):
    model, text = kpipe.load("wiki"), " ".join(map(str, range(10**6, 10**6 + 150_000)))
    tracemalloc.start()
    model.extract([text])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 250e6  # with a row of gates for every distinct word, it takes over 500 MB


def test_the_rational_tanh_is_within_rounding_of_the_true_one():
    values = np.concatenate([np.linspace(-12, 12, 100_001), [0, 1e-20, 1e30, -np.inf]]).astype(np.float32)
    expected = np.tanh(values.astype(np.float64))
    rational_tanh_in_place(values)
    np.testing.assert_allclose(values, expected, atol=2e-6)


def test_a_table_of_forms_that_keeps_filling_up_changes_nothing(full_store, monkeypatch):
    texts = [f"{samples.prose(seed, 1)} Lot {seed}a, {seed}b and {seed}c." for seed in range(40)]
    expected = kpipe.load("wiki").read(Words.split(texts))[0]
    monkeypatch.setattr(form_table, "MAX_FORMS", 2 * max(len(Words.split([text]).forms) for text in texts))
    model = kpipe.load("wiki")
    with ThreadPoolExecutor(3) as threads:
        outputs = list(threads.map(lambda text: model.read(Words.split([text]))[0], texts))
    np.testing.assert_allclose(np.vstack(outputs), expected, atol=1e-4)
