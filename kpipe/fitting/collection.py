"""Fitting a labeller to one collection's keyphrases: from a user's texts to the model and its summary."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from kpipe.errors import InputError
from kpipe.extraction.phrases import phrase_keys
from kpipe.extraction.routing import languages_of
from kpipe.fitting.adapting import adapt_scorer
from kpipe.fitting.counting import count_texts, remember
from kpipe.fitting.examples import gold_keys, rank_examples, read_examples
from kpipe.fitting.labeller import FittedLabeller
from kpipe.fitting.scores import calibrated, rescored, returnable, scores_of, settled_threshold
from kpipe.fitting.summary import FitSummary
from kpipe.labelling.salience import SalienceLabeller
from kpipe.labelling.spec import LabellerSpec, load_labeller
from kpipe.languages import Language, find_language
from kpipe.languages.identification import describe_counts, name_of
from kpipe.metrics.datasets import Dataset
from kpipe.text.windows import chunk_texts

MIN_DOCUMENTS = 5
MIN_GOLD_PRESENT = 0.05
MAX_TRAINED_CHARACTERS = 10_000_000  # about 3 GB of memory; the documents beyond are only counted
MAX_UNLABELLED_CHARACTERS = 50_000_000  # the texts beyond are not read
_N_FOLDS = 5
_MAX_FOLD_DOCUMENTS = 1000
_ENOUGH_HELD_OUT = 500  # documents; further folds are only learned from
_CHUNK_CHARACTERS = 1_000_000


def fit_collection(
    spec: LabellerSpec,
    dataset: Dataset,
    unlabelled: Iterable[str],
    seed: int,
    *,
    identifies_language: bool = False,
) -> FittedLabeller:
    """Do the work of `kpipe.fit`, which describes it, starting from the `salience` that `spec` stands for.

    With `identifies_language`, texts that are not in the spec's language are left out.
    """
    if identifies_language:
        dataset = dataset.take(_numbers_in(spec.language, dataset.texts, "texts"))
    labelled = _distinct_labelled(dataset, seed)
    gold_present = _share_present(labelled, find_language(spec.language))
    others = _distinct_others(chain(dataset.texts, unlabelled), labelled)
    if identifies_language:
        others = [others[number] for number in _numbers_in(spec.language, others, "unlabelled texts")]
    base = load_labeller(spec)
    assert isinstance(base, SalienceLabeller)

    bounds, n_held_out_folds = _plan_folds(labelled.texts)
    folds = [read_examples(base, labelled.texts[a:b], labelled.keyphrases[a:b]) for a, b in pairwise(bounds)]
    only_counted = zip(labelled.texts[bounds[-1] :], labelled.keyphrases[bounds[-1] :], strict=True)
    counts = count_texts(base, chain(only_counted, ((text, []) for text in others)))
    start = replace(
        base.scorer,
        memory=remember(list(chain(*folds)), counts),
        encoder=base.encoder.weights_id or None,
        heads=spec.heads,
    )
    embeddings = base.encoder.network.embeddings
    scorer, rankings = adapt_scorer(start, folds, n_held_out_folds, embeddings, seed)

    held_out, gold = list(chain(*folds[:n_held_out_folds])), labelled.keyphrases[: bounds[n_held_out_folds]]
    scorer = calibrated(scorer, *returnable(rankings, held_out))
    rankings = [rescored(ranking, scorer) for ranking in rankings]
    scorer = replace(scorer, threshold=settled_threshold(rankings, gold))
    summary = FitSummary(
        n_documents=len(labelled.texts),
        n_unlabelled=len(others),
        n_held_out=len(gold),
        gold_present=gold_present,
        before=scores_of(list(rank_examples(base.scorer, held_out, embeddings)), gold, base.scorer.threshold),
        after=scores_of(rankings, gold, scorer.threshold),
    )
    return FittedLabeller(base, spec, scorer, summary)


def _numbers_in(language: str, texts: list[str], what: str) -> list[int]:
    """Which texts are in this language. A warning counts the others."""
    languages = languages_of(texts, language)
    if others := Counter(code for code in languages if code != language):
        logging.getLogger(__name__).warning(
            "The fit is for %s, and leaves out these %s: %s.",
            name_of(language),
            what,
            describe_counts(others),
        )
    return [number for number, code in enumerate(languages) if code == language]


def _distinct_labelled(dataset: Dataset, seed: int) -> Dataset:
    """The texts that have gold, shuffled. Copies become one, or they would be on both sides of a fold."""
    gold: dict[str, list[str]] = {}
    for text, keyphrases in zip(dataset.texts, dataset.keyphrases, strict=True):
        if keyphrases and text.strip():
            gold.setdefault(text.strip(), []).extend(keyphrases)
    if len(gold) < MIN_DOCUMENTS:
        raise InputError(
            f"Too few documents: a fit needs {MIN_DOCUMENTS} different ones with keyphrases, "
            f"and got {len(gold)}."
        )
    return Dataset(list(gold), list(gold.values())).take(
        np.random.default_rng(seed).permutation(len(gold)).tolist()
    )


def _distinct_others(texts: Iterable[str], labelled: Dataset) -> list[str]:
    """The texts that are not among the labelled ones, each once, up to the limit."""
    known, others, size = {"", *labelled.texts}, [], 0
    for text in map(str.strip, texts):
        if text not in known:
            known.add(text)
            others.append(text)
            size += len(text)
        if size >= MAX_UNLABELLED_CHARACTERS:
            break
    return others


def _share_present(labelled: Dataset, language: Language) -> float:
    """The share of the gold phrases that occur in their texts, in any inflection."""
    texts = (
        key
        for chunk in chunk_texts(labelled.texts, _CHUNK_CHARACTERS)
        for key in phrase_keys(chunk, language)
    )
    is_present = []
    for text, keys in zip(texts, gold_keys(labelled.keyphrases, language), strict=True):
        spaced = f" {text} "
        is_present += [f" {key} " in spaced for key in keys]
    share = sum(is_present) / max(len(is_present), 1)
    if share < MIN_GOLD_PRESENT:
        raise InputError(
            f"Only {sum(is_present):,} of the {len(is_present):,} keyphrases occur in their texts, "
            "and kpipe finds no others. Check that each list is its text's, with one phrase in each entry."
        )
    return share


def _plan_folds(texts: list[str]) -> tuple[list[int], int]:
    """Where each fold starts and the last one ends, and how many of them are held out in turn."""
    n_within_limit = np.searchsorted(np.cumsum(list(map(len, texts))), MAX_TRAINED_CHARACTERS, "right")
    n_trained = max(int(n_within_limit), MIN_DOCUMENTS)
    n_folds = max(_N_FOLDS, n_trained // _MAX_FOLD_DOCUMENTS)
    bounds = [n_trained * fold // n_folds for fold in range(n_folds + 1)]
    return bounds, min(int(np.searchsorted(bounds, _ENOUGH_HELD_OUT)), n_folds)
