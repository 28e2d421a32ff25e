"""A linear-chain CRF over typed BIOES tags.

Tag 0 is O; type t has B, I, E and S at 1 + 4t onwards. Scores are (sentences, words, tags), padded.
"""

import torch
from torch import Tensor, nn

IMPOSSIBLE = -1e4
B, I, E, S = range(4)  # noqa: E741


def tag(kind: int, role: int) -> int:
    return 1 + 4 * kind + role


class CRF(nn.Module):
    _barred: Tensor
    _barred_start: Tensor
    _barred_end: Tensor

    def __init__(self, n_types: int) -> None:
        super().__init__()
        self.n_tags = 1 + 4 * n_types
        self.transitions = nn.Parameter(torch.zeros(self.n_tags, self.n_tags))
        self.start = nn.Parameter(torch.zeros(self.n_tags))
        self.end = nn.Parameter(torch.zeros(self.n_tags))
        tags = torch.arange(self.n_tags) - 1
        kind, role = tags // 4, torch.where(tags < 0, S, tags % 4)
        leaves_open, continues = (role == B) | (role == I), (role == I) | (role == E)
        allowed = (leaves_open[:, None] == continues) & (~continues | (kind[:, None] == kind))
        for name, barred in (("", ~allowed), ("_start", continues), ("_end", leaves_open)):
            self.register_buffer(f"_barred{name}", IMPOSSIBLE * barred, persistent=False)

    def loss(self, scores: Tensor, lengths: Tensor, allowed: Tensor) -> Tensor:
        """Minus the log probability of all paths through `allowed` tags, for each sentence.

        With one tag allowed a word this is the usual loss; a word of unknown tag allows them all.
        """
        both = torch.cat([scores, scores + IMPOSSIBLE * ~allowed])
        free, held = self._log_total(self._forward(both), lengths.repeat(2)).chunk(2)
        return free - held

    def best_paths(self, scores: Tensor, lengths: Tensor) -> Tensor:
        """Viterbi's tags, with O for padding."""
        transitions, start, end = self._weights()
        bests, pointers = [start + scores[:, 0]], []
        for step in scores.unbind(1)[1:]:
            best, pointer = (bests[-1][:, :, None] + transitions).max(1)
            bests.append(best + step)
            pointers.append(pointer)
        paths = lengths.new_zeros(scores.shape[:2])
        current = paths[:, 0]
        for i in reversed(range(scores.shape[1])):
            followed = pointers[i].gather(1, current[:, None])[:, 0] if i < len(pointers) else current
            current = torch.where(lengths == i + 1, (bests[i] + end).argmax(1), followed)
            paths[:, i] = current * (i < lengths)
        return paths

    def span_probabilities(self, scores: Tensor, lengths: Tensor, max_words: int) -> Tensor:
        """The marginal probability of every span: (sentences, first word, words - 1, types)."""
        transitions, _, end = self._weights()
        ahead = self._forward(scores)
        behind = torch.full_like(scores, IMPOSSIBLE)
        for i in reversed(range(scores.shape[1])):
            if i + 1 < scores.shape[1]:
                behind[:, i] = (transitions + (scores[:, i + 1] + behind[:, i + 1])[:, None]).logsumexp(2)
            behind[lengths == i + 1, i] = end
        behind -= self._log_total(ahead, lengths)[:, None, None]
        b, i_, e, s = (torch.arange(1 + role, self.n_tags, 4) for role in (B, I, E, S))
        logs = scores.new_full((*scores.shape[:2], max_words, len(b)), IMPOSSIBLE)
        logs[:, :, 0] = (ahead + behind)[..., s]
        opened, last = ahead[..., b], b
        for extra in range(1, min(max_words, scores.shape[1])):
            closed = opened[:, :-1] + transitions[last, e] + (scores + behind)[:, extra:, e]
            logs[:, :-extra, extra] = closed
            opened, last = opened[:, :-1] + transitions[last, i_] + scores[:, extra:, i_], i_
        return logs.exp()

    def _weights(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.transitions + self._barred, self.start + self._barred_start, self.end + self._barred_end

    def _forward(self, scores: Tensor) -> Tensor:
        transitions, start, _ = self._weights()
        first, *steps = scores.unbind(1)
        sums = [start + first]
        for step in steps:
            sums.append((sums[-1][:, :, None] + transitions).logsumexp(1) + step)
        return torch.stack(sums, 1)

    def _log_total(self, ahead: Tensor, lengths: Tensor) -> Tensor:
        return (ahead[torch.arange(len(ahead)), lengths - 1] + self._weights()[2]).logsumexp(1)
