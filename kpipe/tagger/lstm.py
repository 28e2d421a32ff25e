"""The tagger's BiLSTM in numpy."""

from itertools import pairwise

import numpy as np

from kpipe.text.arrays import Floats, Ints, bounds_of


class Direction:
    """One direction of the LSTM, with its share of the output layer.

    sigmoid(x) is (1 + tanh(x / 2)) / 2, so with halved weights one tanh serves all four gates. The
    states are kept at twice their values, and the weights that read them are halved to match.
    """

    def __init__(self, weights: dict[str, Floats], *, reverse: bool) -> None:
        def gates(name: str) -> Floats:
            stacked = weights[f"lstm.{name}_l0{'_reverse' if reverse else ''}"]
            enter, forget, candidate, leave = np.split(stacked, 4)
            return np.stack([enter.T / 2, forget.T / 2, leave.T / 2, candidate.T])

        self._reverse = reverse
        self._from_word = np.ascontiguousarray(gates("weight_ih"))
        self._from_state = np.ascontiguousarray(gates("weight_hh") / 2)
        self._bias = (gates("bias_ih") + gates("bias_hh"))[:, None]
        self._to_output = np.split(weights["output.weight"], 2, axis=1)[reverse].T / 2

    def __call__(self, vectors: Floats, form_ids: Ints, lengths: Ints) -> Floats:
        """Its share of each word's outputs. It takes a step at a time, over the windows still going.

        Args:
            vectors: For each form.
            form_ids: The form of each word, for windows that lie end to end, longest first.
            lengths: The words in each window.
        """
        inputs = vectors @ self._from_word  # what each form adds to the gates: (gate, form, unit)
        inputs += self._bias
        steps, windows = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        words = bounds_of(lengths)[windows] + (lengths[windows] - 1 - steps if self._reverse else steps)
        forms, bounds = form_ids[words], bounds_of(np.bincount(steps)).tolist()
        states = np.empty((len(words), inputs.shape[2]), np.float32)
        state, cell = np.zeros((2, len(lengths), inputs.shape[2]), np.float32)
        for a, b in pairwise(bounds):
            gates = state[: b - a] @ self._from_state
            gates += inputs.take(forms[a:b], axis=1)
            np.tanh(gates, out=gates)
            gates[:3] += 1
            enter, forget, leave, candidate = gates  # the first three are twice their true values
            cell = cell[: b - a]
            cell *= forget
            cell += np.multiply(enter, candidate, out=enter)
            cell *= 0.5
            state = np.multiply(leave, np.tanh(cell), out=states[a:b])
        outputs: Floats = (states @ self._to_output)[np.argsort(words)]
        return outputs
