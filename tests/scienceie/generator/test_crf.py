from itertools import product

import pytest
import torch

from kpipe.scienceie.generator.crf import CRF

TAGS = ["O", *(f"{role}{kind}" for kind in "01" for role in "BIES")]


def spans_of(path):
    """(first word, words - 1, type) for each span, or None if the tags are not well formed."""
    spans, opened = [], None
    for i, name in enumerate(TAGS[tag] for tag in path):
        if (name[0] in "IE") != bool(opened) or (opened and name[1] != opened[1]):
            return None
        opened = opened or ((i, name[1]) if name[0] in "BS" else None)
        if name[0] in "ES":
            spans.append((opened[0], i - opened[0], int(name[1])))
            opened = None
    return None if opened else spans


@pytest.mark.parametrize("seed", range(3))
@torch.no_grad()
def test_loss_best_path_and_marginals_match_brute_force(seed):
    torch.manual_seed(seed)
    crf, lengths = CRF(2), torch.tensor([4, 1, 3])
    for weight in crf.parameters():
        weight.normal_()
    scores, allowed = torch.randn(3, 4, 9), torch.rand(3, 4, 9) < 0.6
    allowed[..., 0] = True
    losses, best = crf.loss(scores, lengths, allowed), crf.best_paths(scores, lengths)
    marginals = crf.span_probabilities(scores, lengths, 3)
    for row, length in enumerate(lengths.tolist()):
        paths = [path for path in product(range(9), repeat=length) if spans_of(path) is not None]
        tags, words = torch.tensor(paths), torch.arange(length)
        totals = scores[row, words, tags].sum(1) + crf.transitions[tags[:, :-1], tags[:, 1:]].sum(1)
        chances = (totals + crf.start[tags[:, 0]] + crf.end[tags[:, -1]]).softmax(0)
        expected = torch.zeros(4, 4, 2)
        for path, chance in zip(paths, chances, strict=True):
            for span in spans_of(path):
                expected[span] += chance
        torch.testing.assert_close(losses[row], -chances[allowed[row, words, tags].all(1)].sum().log())
        assert best[row].tolist() == [*paths[chances.argmax()], *[0] * (4 - length)]
        torch.testing.assert_close(marginals[row], expected[:, :3], atol=1e-5, rtol=1e-4)
