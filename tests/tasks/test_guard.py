"""The guard and `kpipe use`, below the level of flows."""

import numpy as np
import pytest

from kpipe.errors import InputError
from kpipe.metrics.comparison import MIN_TEXTS, compare_paired
from kpipe.storage.held import HeldBackError
from kpipe.storage.manifests import StoredMetric
from kpipe.storage.names import Names
from kpipe.storage.store import Derivation, Store
from kpipe.tasks import naming
from kpipe.tasks.naming import Claim, publishing
from kpipe.tasks.sources import Source


@pytest.fixture(autouse=True)
def without_a_server(monkeypatch):
    monkeypatch.setattr(naming, "publish", naming.publish.fn)


def made(kind, counts=None, metrics=()):
    def make(draft):
        draft.counts, draft.metrics = counts or {}, list(metrics)

    parameters = {"of": repr([counts, metrics])}
    return Store.open().produce(
        Derivation(kind=kind, version=1, parameters=parameters, notes={}, inputs=[]), make
    )


def claim(space):
    return Claim(space, "docs", Source("here", "docs"), is_default=False)


def publish(n_documents, *, is_guarded=True, fault=None):
    with publishing(is_guarded=is_guarded) as results:
        results.add(claim("corpus"), made("build", {"documents": n_documents}))
        if fault:
            raise fault
        results.add(claim("model"), made("tagger", {"documents": n_documents}))


def current():
    names = (Names(Store.open(), space) for space in ("corpus", "model"))
    return [each.current("docs").manifest.counts["documents"] for each in names]


def test_a_loss_of_over_half_is_held_back_with_its_tagger_until_it_is_accepted(cli):
    publish(40)
    publish(20)
    for _ in range(2):
        with pytest.raises(HeldBackError, match="from 20 to 9") as held:
            publish(9)
        assert "while it is held back" in cli("gc", "--yes", "--unfinished").out
        assert current() == [20, 20]
    assert cli("use", "docs").out.count("from 20 to 9") == 1
    assert cli(*str(held.value).rpartition("kpipe ")[2].split()).status == 0
    assert current() == [9, 9]
    publish(9)
    assert "held back" not in cli("use", "docs").out


def test_a_good_run_or_one_by_hand_gives_up_what_was_held_back(cli):
    publish(40)
    with pytest.raises(HeldBackError):
        publish(3)
    publish(41)
    cli("gc", "--yes")
    assert len(list(Store.open().artifacts("build"))) == 1
    publish(3, is_guarded=False)
    assert current() == [3, 3]


def test_a_failed_step_moves_no_name_and_does_not_hide_a_loss():
    publish(40)
    with pytest.raises(InputError, match=r"^No luck"):
        publish(41, fault=InputError("No luck."))
    with pytest.raises(HeldBackError, match=r"from 40 to 2.*Too few"):
        publish(2, fault=InputError("Too few."))
    assert current() == [40, 40]


@pytest.mark.parametrize(
    ("f1", "n_spans", "is_held"), [(0.4, 1000, True), (0.4, 30, False), (0.49, 10**6, False)]
)
def test_a_model_with_gold_of_its_own_is_judged_by_its_recorded_score(f1, n_spans, is_held):
    def objections(value):
        figures = {"typed_f1": value, "Task_hits": n_spans // 2, "Task_misses": n_spans // 2}
        metrics = [StoredMetric(dataset="dev", metric=name, value=each) for name, each in figures.items()]
        with publishing(is_guarded=True) as results:
            results.add(claim("model"), made("scienceie", metrics=metrics))
            reasons, results.reasons = results.reasons, []
        return reasons

    assert not objections(0.5)
    assert bool(objections(f1)) == is_held


def counts(hits):
    return np.array([(n, 10, 8) for n in hits])


def test_a_small_loss_on_every_text_counts_only_with_enough_texts_but_a_collapse_always():
    compared = compare_paired(counts([5] * MIN_TEXTS), counts([4] * MIN_TEXTS))
    assert compared.p_value == pytest.approx(2**-MIN_TEXTS, abs=0.004)  # the exact test's
    assert compared.is_clearly_worse
    assert not compare_paired(counts([5] * 3), counts([4] * 3)).is_clearly_worse
    assert compare_paired(counts([5] * 3), counts([1] * 3)).is_clearly_worse


def test_noise_a_gain_and_a_sure_but_tiny_loss_all_pass():
    old = counts([3, 4] * 50)
    assert not compare_paired(counts([5, 1, 5, 1, 5, 1, 5]), counts([1, 4, 1, 4, 1, 4, 1])).is_clearly_worse
    assert not compare_paired(old, old).is_clearly_worse
    assert not compare_paired(old, counts([5] * 100)).is_clearly_worse
    tiny = compare_paired(old, counts([3, 3] * 10 + [3, 4] * 40))
    assert tiny.p_value < 0.01
    assert not tiny.is_clearly_worse
