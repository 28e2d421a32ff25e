"""The tagger's BiLSTM in numpy."""

from itertools import pairwise

import numpy as np

from kpipe.tagger.tanh import tanh_in_place
from kpipe.text.arrays import Floats, Ints, bounds_of

_DIRECTIONS = ("", "_reverse")  # as torch names their weights


class BiLSTM:
    """The LSTM and the output layer. Each step serves both directions of all the windows still going.

    sigmoid(x) is (1 + tanh(x / 2)) / 2, so with halved weights one tanh serves all four gates. The
    states are kept at twice their values, and the weights that read them are halved to match.

    Attributes:
        n_gate_inputs: How many numbers `gate_inputs` gives for a form.
    """

    def __init__(self, weights: dict[str, Floats]) -> None:
        def gates(name: str) -> Floats:
            """The axes are the gate, the direction, the input (but for a bias) and the unit."""
            both = np.stack([weights[f"lstm.{name}_l0{direction}"].T for direction in _DIRECTIONS])
            enter, forget, candidate, leave = np.split(both, 4, axis=-1)
            return np.ascontiguousarray([enter / 2, forget / 2, leave / 2, candidate])

        self._bias = (gates("bias_ih") + gates("bias_hh")).swapaxes(0, 1).ravel()
        self.n_gate_inputs = len(self._bias)
        self._from_word = gates("weight_ih").transpose(2, 1, 0, 3).reshape(-1, self.n_gate_inputs)
        self._from_state = gates("weight_hh") / 2
        self._to_output = np.stack(np.split(weights["output.weight"].T / 2, 2))
        self._output_bias = weights["output.bias"]

    def gate_inputs(self, vectors: Floats) -> Floats:
        """What words with these vectors add to the gates, in any context: by direction, gate and unit."""
        inputs = vectors @ self._from_word
        inputs += self._bias
        return inputs

    def __call__(self, gate_inputs: Floats, rows: Ints, lengths: Ints) -> Floats:
        """Each word's outputs.

        Args:
            gate_inputs: A table of what that method gives.
            rows: Each word's row in it, for windows that lie end to end, longest first.
            lengths: The words in each window.
        """
        n_gates, n_directions, width, _ = self._from_state.shape
        # The words that the two directions read, step after step.
        steps, windows = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        bounds = bounds_of(lengths)
        forwards, backwards = bounds[windows] + steps, bounds[windows + 1] - 1 - steps
        # With the table cut into a row for each gate, one `take` lays a step's inputs out gate by gate.
        inputs = gate_inputs.reshape(-1, width)
        offsets = np.arange(n_directions * n_gates).reshape(n_directions, n_gates).T[:, :, None]
        input_rows = np.stack([rows[forwards], rows[backwards]]) * offsets.size + offsets

        shares = np.empty((n_directions, len(steps), len(self._output_bias)), np.float32)
        state, cell = np.zeros((2, n_directions, len(lengths), width), np.float32)
        for start, stop in pairwise(bounds_of(np.bincount(steps)).tolist()):
            gates = inputs.take(input_rows[:, :, start:stop], axis=0)
            if start:
                gates += state[:, : stop - start] @ self._from_state
            state, cell = _step(gates, cell[:, : stop - start])
            np.matmul(state, self._to_output, out=shares[:, start:stop])

        outputs: Floats = np.empty_like(shares[0])
        outputs[forwards] = shares[0] + self._output_bias
        outputs[backwards] += shares[1]
        return outputs


def _step(gates: Floats, cell: Floats) -> tuple[Floats, Floats]:
    """The next state and cell, in the memory of the `gates`, which come without their tanh."""
    tanh_in_place(gates)
    gates[:3] += 1
    enter, forget, leave, candidate = gates  # the first three are twice their true values
    kept = np.multiply(forget, cell, out=forget)
    kept += np.multiply(enter, candidate, out=enter)
    cell = np.multiply(kept, 0.5, out=kept)
    state = candidate
    state[:] = cell
    tanh_in_place(state)
    state *= leave
    return state, cell
