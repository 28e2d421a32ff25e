"""A linear-chain CRF over typed BIOES tags.

A token's role is to begin a span, lie inside one, end one, or be a span by itself. Tag 0 is for tokens
outside any span, and each type in turn has the next four. `scores` are (sentence, token, tag), padded, and
`lengths` are the sentences' own.
"""

import torch
from torch import Tensor, nn

OUTSIDE = 0
N_ROLES = 4
BEGIN, INSIDE, END, SINGLE = range(N_ROLES)

_IMPOSSIBLE = -1e4


def tags_of_span(type_id: int, n_tokens: int) -> list[int]:
    """The tags of one span's tokens.

    >>> tags_of_span(0, 3), tags_of_span(1, 1)
    ([1, 2, 3], [8])
    """
    roles = [SINGLE] if n_tokens == 1 else [BEGIN, *[INSIDE] * (n_tokens - 2), END]
    return [1 + N_ROLES * type_id + role for role in roles]


def spans_of_paths(paths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The sentence, first token and last token of each span in what `CRF.best_paths` gives."""
    in_span, roles = paths != OUTSIDE, (paths - 1) % N_ROLES
    opens = in_span & ((roles == BEGIN) | (roles == SINGLE))
    closes = in_span & ((roles == END) | (roles == SINGLE))
    sentences, firsts = opens.nonzero().T
    return sentences, firsts, closes.nonzero()[:, 1]


class CRF(nn.Module):
    """Learned scores for the first tag, the last and each pair. Ill-formed paths are ruled out.

    Args:
        n_types: The number of span types.
    """

    _barred_transitions: Tensor
    _barred_start: Tensor
    _barred_end: Tensor

    def __init__(self, n_types: int) -> None:
        super().__init__()
        self.n_tags = 1 + N_ROLES * n_types
        self.transitions = nn.Parameter(torch.zeros(self.n_tags, self.n_tags))
        self.start = nn.Parameter(torch.zeros(self.n_tags))
        self.end = nn.Parameter(torch.zeros(self.n_tags))

        tags = torch.arange(self.n_tags)
        type_ids = (tags - 1) // N_ROLES
        roles = torch.where(tags == OUTSIDE, SINGLE, (tags - 1) % N_ROLES)  # O has the same neighbours as S
        leaves_open = (roles == BEGIN) | (roles == INSIDE)
        continues = (roles == INSIDE) | (roles == END)
        same_type = type_ids[:, None] == type_ids
        may_follow = torch.where(leaves_open[:, None], continues & same_type, ~continues)
        self.register_buffer("_barred_transitions", _penalty(~may_follow), persistent=False)
        self.register_buffer("_barred_start", _penalty(continues), persistent=False)
        self.register_buffer("_barred_end", _penalty(leaves_open), persistent=False)

    def loss(self, scores: Tensor, lengths: Tensor, allowed: Tensor) -> Tensor:
        """Minus the log probability of all paths through `allowed` tags, for each sentence.

        `allowed` has the shape of `scores`. With one tag allowed for each token this is the usual loss.
        A token of unknown tag allows them all.
        """
        both = torch.cat([scores, scores + _penalty(~allowed)])  # one pass serves for the two sums
        all_paths, allowed_paths = self._log_total(self._forward_sums(both), lengths.repeat(2)).chunk(2)
        return all_paths - allowed_paths

    def best_paths(self, scores: Tensor, lengths: Tensor) -> Tensor:
        """The likeliest tags by Viterbi's algorithm, as (sentence, token), with `OUTSIDE` for padding."""
        transitions, start, end = self._weights()
        bests, pointers = [start + scores[:, 0]], []
        for step in scores.unbind(1)[1:]:
            best, pointer = (bests[-1][:, :, None] + transitions).max(1)
            bests.append(best + step)
            pointers.append(pointer)
        paths = lengths.new_zeros(scores.shape[:2])
        current = paths[:, 0]
        for i in reversed(range(scores.shape[1])):
            if i < len(pointers):
                current = pointers[i].gather(1, current[:, None])[:, 0]
            current = torch.where(lengths == i + 1, (bests[i] + end).argmax(1), current)
            paths[:, i] = torch.where(i < lengths, current, OUTSIDE)
        return paths

    def span_probabilities(self, scores: Tensor, lengths: Tensor, max_tokens: int) -> Tensor:
        """The marginal probability of every span of up to `max_tokens`.

        Returns:
            A tensor of (sentence, first token, length - 1, type).
        """
        transitions, _, _ = self._weights()
        forward = self._forward_sums(scores)
        backward = self._backward_sums(scores, lengths) - self._log_total(forward, lengths)[:, None, None]
        begin, inside, end, single = (torch.arange(1 + role, self.n_tags, N_ROLES) for role in range(N_ROLES))
        logs = scores.new_full((*scores.shape[:2], max_tokens, len(begin)), _IMPOSSIBLE)
        logs[:, :, 0] = (forward + backward)[..., single]
        # Each span that is still open either ends at the next token, or grows by it.
        still_open, last_tag = forward[..., begin], begin
        for more in range(1, min(max_tokens, scores.shape[1])):
            before = still_open[:, :-1]
            logs[:, :-more, more] = before + transitions[last_tag, end] + (scores + backward)[:, more:, end]
            still_open = before + transitions[last_tag, inside] + scores[:, more:, inside]
            last_tag = inside
        return logs.exp()

    def _weights(self) -> tuple[Tensor, Tensor, Tensor]:
        return (
            self.transitions + self._barred_transitions,
            self.start + self._barred_start,
            self.end + self._barred_end,
        )

    def _forward_sums(self, scores: Tensor) -> Tensor:
        """For each token and tag, the log sum over the paths up to and with it."""
        transitions, start, _ = self._weights()
        first, *steps = scores.unbind(1)
        sums = [start + first]
        for step in steps:
            sums.append((sums[-1][:, :, None] + transitions).logsumexp(1) + step)
        return torch.stack(sums, 1)

    def _backward_sums(self, scores: Tensor, lengths: Tensor) -> Tensor:
        """For each token and tag, the log sum over the paths after it."""
        transitions, _, end = self._weights()
        sums = torch.full_like(scores, _IMPOSSIBLE)
        for i in reversed(range(scores.shape[1])):
            if i + 1 < scores.shape[1]:
                sums[:, i] = (transitions + (scores[:, i + 1] + sums[:, i + 1])[:, None]).logsumexp(2)
            sums[lengths == i + 1, i] = end
        return sums

    def _log_total(self, forward_sums: Tensor, lengths: Tensor) -> Tensor:
        _, _, end = self._weights()
        return (forward_sums[torch.arange(len(forward_sums)), lengths - 1] + end).logsumexp(1)


def _penalty(is_barred: Tensor) -> Tensor:
    return torch.where(is_barred, _IMPOSSIBLE, 0.0)
