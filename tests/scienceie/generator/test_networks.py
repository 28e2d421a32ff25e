import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from kpipe.encoding import known
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.errors import InputError
from kpipe.scienceie.data.brat import Passage, Span
from kpipe.scienceie.generator import span_model
from kpipe.scienceie.generator.networks import NetworkSpec, load_generator, new_generator
from kpipe.scienceie.generator.span_model import SpanTagger
from kpipe.scienceie.generator.training import train_generator
from kpipe.training.schedule import Schedule
from tests import samples


def test_uncovered_words_of_partial_text_are_unknown_and_spans_count_by_weight(data):
    generator = new_generator(NetworkSpec(), data, seed=0)
    (passage,) = data.corpus.splits["dev"]
    analysis = data.analyse([passage])

    @torch.no_grad()
    def loss(*spans, partial):
        targets = analysis.targets([replace(passage, spans=spans, partial=partial)], data.corpus.types)
        return generator.encode(analysis).loss(np.array([0]), targets).item()

    assert loss(partial=True) == pytest.approx(0, abs=1e-4)
    whole, half = (loss(Span(19, 30, "Process", weight), partial=True) for weight in (1, 0.5))
    assert 0 < whole < loss(Span(19, 30, "Process"), partial=False)
    assert half == pytest.approx(whole / 2)


def test_the_span_model_learns_a_teachers_probabilities_and_skips_no_likely_span(data, encoder, monkeypatch):
    generator = new_generator(NetworkSpec.resolve(encoder), data, seed=0)
    spans = (Span(19, 30, "Material", 0.6), Span(19, 30, "Process", 0.2), Span(34, 47, "Process", 0.1))
    passages = [replace(data.corpus.splits["dev"][0], spans=spans)]
    analysis = data.analyse(passages)
    encoded, targets = generator.encode(analysis), analysis.targets(passages, data.corpus.types)
    optimizer = torch.optim.Adam(generator.head.parameters(), 0.01)
    for _ in range(300):
        optimizer.zero_grad()
        encoded.loss(np.array([0]), targets).backward()
        optimizer.step()

    found = generator.predict_spans(analysis)
    assert analysis.offsets(found.spans.take(found.proposed)) == [(19, 30), (34, 47)]
    np.testing.assert_allclose(found.probabilities[found.proposed], [[0.6, 0.2], [0, 0.1]], atol=0.03)
    monkeypatch.setattr(span_model, "_LEAST_EDGE_PROBABILITY", 0)
    of_all = generator.predict_spans(analysis)
    np.testing.assert_allclose(
        of_all.probabilities[of_all.proposed], found.probabilities[found.proposed], atol=1e-5
    )


@pytest.mark.parametrize("fine_tunes", [False, True])
def test_the_learned_weights_alone_restore_a_generator(data, encoder, tmp_path, fine_tunes):
    network, analysis = (
        NetworkSpec.resolve(encoder if fine_tunes else None),
        data.analyse(data.corpus.splits["dev"]),
    )
    trained, restored = (new_generator(network, data, seed) for seed in (0, 1))
    trained.save_learned(tmp_path / "learned")
    restored.load_learned(tmp_path / "learned")
    expected, found = (
        each.encode(analysis).span_probabilities(np.array([0]))[0] for each in (trained, restored)
    )
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=0.02)
    assert not any("word_embeddings" in name for name in load_file(tmp_path / "learned"))


def test_the_span_model_learns_nested_spans(data, encoder, tmp_path):
    generator = new_generator(NetworkSpec.resolve(encoder), data, seed=0)
    schedule = Schedule(epochs=15, patience=15, learning_rate=0.01, batch_words=30)
    history = train_generator(generator, data, data.corpus.splits["train"], schedule, tmp_path / "checkpoint")
    assert history[-1]["typed_f1"] == 1


@pytest.mark.parametrize("kind", ["Roberta", "MPNet"])
def test_a_saved_span_model_predicts_what_it_did_in_training(data, tmp_path, kind):
    others = [Passage("long", samples.prose(0, 90)), Passage("short", "Wire.")]
    analysis = data.analyse(data.corpus.splits["dev"] + others)
    folder = samples.write_encoder(tmp_path / "pretrained", kind)
    learning = SpanTagger.trainable(Checkpoint.find(str(folder)), 2, "float32", n_layers=1)
    learning.save(tmp_path)
    before, after = (generator.predict_spans(analysis) for generator in (learning, load_generator(tmp_path)))
    sums = [np.bincount(scores.first, scores.probabilities.sum(1)) for scores in (before, after)]
    assert sums[0].sum() > 1
    np.testing.assert_allclose(*sums, atol=0.003)  # a span at the edge of being kept may differ


def test_an_encoders_layers_go_by_its_weights_and_not_by_its_name(data, encoder, tmp_path, monkeypatch):
    def n_layers(name):
        network = NetworkSpec.resolve(str(shutil.copytree(encoder, tmp_path / name)))
        return network.n_layers, new_generator(network, data, seed=0).encoder.model.config.num_hidden_layers

    assert n_layers("roberta-base") == (None, 2)
    weights = known.weights_id(Checkpoint.find(encoder).folder)
    monkeypatch.setitem(known._KNOWN, weights, known.KnownSettings(span_layers=1))
    assert n_layers("renamed") == (1, 1)


def test_a_worker_uses_the_precision_and_revision_of_the_spec(data, encoder, tmp_path):
    network = replace(NetworkSpec.resolve(encoder), precision="bfloat16")
    generator = new_generator(network, data, seed=0)
    generator.save(tmp_path)
    assert generator.hardware.precision == "bfloat16"
    assert load_generator(tmp_path, network.precision).hardware.precision == "bfloat16"
    with pytest.raises(InputError, match="here, not another"):
        new_generator(replace(network, revision="another"), data, seed=0)
