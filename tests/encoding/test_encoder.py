import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from transformers import AutoModel

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.encoder import Encoder
from kpipe.encoding.hardware import Hardware
from kpipe.encoding.packed_bert import PackedBert
from kpipe.errors import InputError
from kpipe.text.words import Words
from tests import samples

CPU = Hardware("cpu", "float32")
HEADS = [(0, 1), (1, 0), (1, 3)]
TEXTS = [samples.prose(seed, 1 + seed % 3) for seed in range(12)]


@pytest.mark.parametrize(("kind", "is_packed"), [("Bert", True), ("Roberta", True), ("MPNet", False)])
def test_packed_batches_match_transformers_on_one_text_at_a_time(tmp_path, kind, is_packed):
    encoder = Encoder(Checkpoint.find(str(samples.write_encoder(tmp_path, kind))), CPU)
    reference = AutoModel.from_pretrained(tmp_path, attn_implementation="eager")
    attention, vectors = [], []
    for text in TEXTS:
        encoding = encoder.read.tokenizer.encode(Words.split([text]).spellings, is_pretokenized=True)
        with torch.no_grad():
            output = reference(torch.tensor([encoding.ids]), output_attentions=True)
        for word in range(max(encoding.word_ids[1:-1]) + 1):
            pieces = slice(*encoding.word_to_tokens(word))
            attention.append([output.attentions[layer][0, head, :, pieces].sum() for layer, head in HEADS])
            vectors.append(output.last_hidden_state[0, pieces].mean(0))
    windows = encoder.read(Words.split(TEXTS))
    assert isinstance(encoder.network, PackedBert) == is_packed
    np.testing.assert_allclose(encoder.attention(windows, HEADS), attention, atol=1e-4)
    np.testing.assert_allclose(encoder.vectors(windows), vectors, atol=1e-4)


def test_an_encoder_in_the_older_layout_gives_the_same(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "old")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab()
    (folder / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))
    for name in ("model.safetensors", "tokenizer.json"):
        (folder / name).unlink()
    models = [Encoder(Checkpoint.find(str(path)), CPU) for path in (encoder, folder)]
    np.testing.assert_allclose(
        *(model.cosines(model.read(Words.split(TEXTS))) for model in models), atol=1e-4
    )


def test_bfloat16_stays_close_to_float32():
    checkpoint, words = Checkpoint.find(samples.MINILM), Words.split(TEXTS[:3])
    encoders = [Encoder(checkpoint, Hardware("cpu", precision)) for precision in ("float32", "bfloat16")]
    exact, rounded = (encoder.attention(encoder.read(words), [(4, 0)])[:, 0] for encoder in encoders)
    assert np.corrcoef(exact, rounded)[0, 1] > 0.999


def test_out_of_memory_halves_the_batch_and_changes_no_result(encoder, monkeypatch):
    model = Encoder(Checkpoint.find(encoder), CPU)
    windows = model.read(Words.split(TEXTS))
    expected, real, refused = model.attention(windows, HEADS), model.network.attention, []

    def small_device(ids, *rest):
        if len(ids) > 150:
            refused.append(len(ids))
            raise torch.OutOfMemoryError("CUDA out of memory")
        return real(ids, *rest)

    monkeypatch.setattr(model.network, "attention", small_device)
    np.testing.assert_allclose(model.attention(windows, HEADS), expected, atol=1e-4)
    n_refused = len(refused)
    model.attention(windows, HEADS)
    assert 0 < n_refused == len(refused)


@pytest.mark.parametrize(
    ("features", "int8", "precision"),
    [
        ("avx2 avx512_bf16", True, "bfloat16"),
        ("avx2", True, "int8"),
        ("avx2", False, "float32"),
        ("neon", True, "float32"),
    ],
)
def test_the_hardware_decides_the_precision(monkeypatch, features, int8, precision):
    monkeypatch.delenv("KPIPE_PRECISION")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(features.split(), True))
    assert Hardware.detect(int8=int8) == Hardware("cpu", precision)


def test_int8_is_refused_where_it_cannot_run(monkeypatch):
    monkeypatch.setenv("KPIPE_PRECISION", "int8")
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    with pytest.raises(InputError, match="AVX2"):
        Hardware.detect()


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no config\.json"):
        Checkpoint.find(str(tmp_path))
