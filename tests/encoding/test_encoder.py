import pickle
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from transformers import AutoModel

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.encoder import Encoder
from kpipe.encoding.hardware import Hardware, n_usable_gpus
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
    for as_on_a_gpu in (False, True):
        encoder.pads = as_on_a_gpu
        np.testing.assert_allclose(encoder.attention(windows, HEADS), attention, atol=1e-4)
        np.testing.assert_allclose(encoder.vectors(windows), vectors, atol=1e-4)


def test_layers_above_the_last_head_are_never_read(encoder):
    model = Encoder(Checkpoint.find(encoder), CPU)
    windows = model.read(Words.split(TEXTS))
    expected = model.attention(windows, [(1, 0)])
    assert {names[0].split(".")[2] for names in model.network._linears} == {"0"}
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).attention(windows, [(1, 0)]), expected)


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


def with_one_weight_scaled(encoder, folder, factor):
    weights = load_file(shutil.copytree(encoder, folder) / "model.safetensors")
    weights["encoder.layer.0.output.dense.weight"] *= factor
    save_file(weights, folder / "model.safetensors")
    return Checkpoint.find(str(folder))


def test_an_encoder_that_overflows_float16_goes_on_in_float32(encoder, tmp_path, caplog):
    checkpoint = with_one_weight_scaled(encoder, tmp_path / "large", 1e8)
    exact, half = Encoder(checkpoint, CPU), Encoder(checkpoint, Hardware("cpu", "float16"))
    windows = exact.read(Words.split(TEXTS))
    np.testing.assert_allclose(half.vectors(windows), exact.vectors(windows), atol=1e-4)
    assert half.hardware == CPU
    assert caplog.text.count("overflows float16") == 1


def test_an_encoder_that_gives_nan_is_refused(encoder, tmp_path):
    model = Encoder(with_one_weight_scaled(encoder, tmp_path / "damaged", np.nan), CPU)
    with pytest.raises(InputError, match="NaN or infinity"):
        model.vectors(model.read(Words.split(TEXTS)))


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA out of memory"), RuntimeError("MPS backend out of memory")]
)
def test_out_of_memory_halves_the_batch_and_changes_no_result(encoder, monkeypatch, error):
    model = Encoder(Checkpoint.find(encoder), CPU)
    windows = model.read(Words.split(TEXTS))
    expected, real, refused = model.attention(windows, HEADS), model.network.attention, []

    def small_device(ids, *rest):
        if len(ids) > 150:
            refused.append(len(ids))
            raise error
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
        ("avx2 sse4a", True, "float32"),
        ("avx2 sse4a clwb", True, "int8"),
        ("neon", True, "float32"),
    ],
)
def test_the_hardware_decides_the_precision(monkeypatch, features, int8, precision):
    monkeypatch.delenv("KPIPE_PRECISION")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(features.split(), True))
    assert Hardware.detect(int8=int8) == Hardware("cpu", precision)


def test_a_gpu_that_torch_cannot_use_is_reported_and_not_counted(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert n_usable_gpus.__wrapped__() == 0
    assert "Update the NVIDIA driver" in caplog.text


def test_int8_is_refused_where_it_cannot_run(monkeypatch):
    monkeypatch.setenv("KPIPE_PRECISION", "int8")
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    with pytest.raises(InputError, match="AVX2"):
        Hardware.detect()


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no config\.json"):
        Checkpoint.find(str(tmp_path))
