import numpy as np
import pytest
import torch

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.encoder import Encoder
from kpipe.encoding.hardware import Hardware
from kpipe.encoding.int8 import Int8Linear
from kpipe.text.words import Words
from tests import samples

pytestmark = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 needs AVX2")


def test_a_few_huge_columns_cost_the_others_no_accuracy():
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(48, 256), torch.randn(48), torch.randn(40, 256)
    inputs[:, [7, 100]] *= 500
    error = Int8Linear(weight, bias, inputs[:8])(inputs) - (inputs @ weight.T + bias)
    assert error.std() < 0.02 * 256**0.5


def test_the_largest_inputs_and_weights_do_not_overflow():
    weight, inputs = torch.ones(16, 64), torch.ones(3, 64)
    inputs[:, 40] = -1
    found = Int8Linear(weight, torch.zeros(16), torch.arange(64.0)[None])(inputs)
    np.testing.assert_allclose(found, 62, rtol=0.01)


def test_a_constant_row_and_a_layer_of_zeros_stay_exact():
    found = Int8Linear(torch.zeros(16, 64), torch.ones(16), torch.ones(1, 64))(torch.zeros(2, 64))
    assert found.tolist() == [[1] * 16] * 2


def test_a_row_is_rounded_the_same_whatever_else_is_in_the_batch():
    torch.manual_seed(0)
    inputs = torch.randn(9, 64) * torch.arange(1, 10)[:, None] ** 2
    layer = Int8Linear(torch.randn(16, 64), torch.randn(16), inputs)
    np.testing.assert_allclose(layer(inputs)[:1], layer(inputs[:1]), atol=1e-4)


def test_an_encoder_stays_close_to_float32():
    checkpoint = Checkpoint.find(samples.MINILM)
    words = Words.split([samples.prose(seed, 2) for seed in range(3)])
    encoders = [Encoder(checkpoint, Hardware("cpu", precision)) for precision in ("float32", "int8")]
    exact, rounded = (encoder.vectors(encoder.read(words)) for encoder in encoders)
    assert 0 < np.std(rounded - exact) < 0.05 * np.std(exact)
