import numpy as np
import pytest
import torch

import kpipe
from kpipe.extraction.scorer import Evidence, Scorer
from kpipe.fitting.batches import Batch, documents_of
from kpipe.fitting.examples import read_examples
from kpipe.fitting.network import ScorerNetwork, Sizes
from kpipe.labelling.probe import Probe, piece_signals
from tests import samples


@pytest.mark.parametrize("n_signals", [0, 3])
@torch.no_grad()
def test_numpy_gives_what_torch_gives(encoder, n_signals):
    labeller = kpipe.load(encoder=encoder)
    texts = [samples.prose(1), "", "Granite\n\nThe Bank of Peru.", samples.prose(2, 1)]
    (examples,) = read_examples(labeller, texts, [[]] * 4)
    batch, embeddings = Batch(documents_of([examples])), labeller.encoder.network.embeddings
    network = ScorerNetwork(batch, embeddings, Sizes(n_signals=n_signals)).eval()
    weights = {name: weight.numpy() for name, weight in network.state_dict().items()}
    scorer = Scorer(weights=weights, threshold=0.5, encoder="any" if n_signals else None)
    evidence = Evidence.of_weights(examples.features.weights)
    if n_signals:
        context = Probe.of(scorer, "context")(batch.context_inputs).numpy()
        evidence = Evidence(
            evidence.weights, context, examples.pieces.mean(piece_signals(scorer, embeddings))
        )
    logits = scorer.logits(examples.features, evidence)
    assert logits.std() > 0.01
    np.testing.assert_allclose(logits, network(batch), atol=2e-3)
