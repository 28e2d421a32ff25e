"""From labelled corpora to a tagger."""

from typing import NamedTuple

import numpy as np

from kpipe.corpus.drops import Drop, Drops, drops_as_rows
from kpipe.corpus.languages import sentences_in
from kpipe.corpus.splits import split_among
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.errors import InputError
from kpipe.extraction.scorer import Scorer, default_scorer
from kpipe.languages import AUTO, find_language
from kpipe.languages.identification import name_of
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.manifests import stored_metrics
from kpipe.tagger.corpus import Corpus
from kpipe.tasks.labelling import scorer_file
from kpipe.tasks.pretrained import EncoderSpec
from kpipe.tasks.stages import stage
from kpipe.text.arrays import Bools

EPOCHS = 10


class Teacher(NamedTuple):
    """What labelled the texts that a tagger learns from: the name of its encoder, and its language's code."""

    encoder: str
    language: str


def teacher_of(builds: list[Artifact], language: str = AUTO) -> Teacher:
    """The labeller of the builds' texts in a `language`. With `auto`, that is the first build's commonest.

    Raises:
        InputError: If a build has no text in that language, or they have different labellers, whose
            weights and signals mean different things.
    """
    code = builds[0].manifest.labeller.language if language == AUTO else language
    for labellers in (build.manifest.labellers for build in builds):
        if code not in labellers:
            raise InputError(
                f"A tagger reads one language, here {name_of(code)}, but a corpus is labelled only in "
                f"{', '.join(map(name_of, labellers))}."
            )
    methods = {build.manifest.labellers[code].method for build in builds}
    if len(methods) > 1:
        raise InputError(
            f"The corpora have different labellers ({', '.join(sorted(methods))}): use one for all."
        )
    if len({build.manifest.files.get(_scorer_file(build, code)) for build in builds}) > 1:
        raise InputError(
            "The corpora have different labellers: another fit, encoder or version of kpipe made some. "
            "Label them again with one."
        )
    return Teacher(builds[0].manifest.labellers[code].encoder, code)


@stage("tagger", version=4)
def teach_tagger(
    draft: Draft, builds: list[Artifact], encoder: EncoderSpec, language_code: str, epochs: int, seed: int
) -> None:
    """Train a tagger on the builds' texts in one language. `encoder` gives its word-piece vectors."""
    from kpipe.encoding.hardware import Hardware
    from kpipe.encoding.known import weights_id
    from kpipe.encoding.vectors import piece_vectors
    from kpipe.tagger.fitting import fit_tagger

    checkpoint, language = Checkpoint.find(encoder.name), find_language(language_code)
    scorer = next(map(Scorer.load, builds[0].files(_scorer_file(builds[0], language_code))), None)
    if scorer and scorer.encoder not in (None, weights_id(checkpoint.folder)):
        if scorer.memory:
            raise InputError(
                "A fitted labeller teaches only a tagger with its own encoder: leave `encoder` out."
            )
        scorer = default_scorer(language)  # the teacher's reads signals that these vectors cannot give
    corpora = [build.files("sentences-*") for build in builds]
    files = [file for of_build in corpora for file in of_build]
    is_own = np.concatenate([_in_language(build, language_code) for build in builds])
    splits = split_among(corpora, is_own)
    corpus = Corpus.read(files, splits, language, scorer.n_signals if scorer else 0, is_own)
    tokenizer, vectors = piece_vectors(checkpoint)
    device = Hardware.detect().device
    tagger, metrics = fit_tagger(
        corpus,
        vectors,
        tokenizer,
        scorer=scorer,
        language=language,
        epochs=epochs,
        seed=seed,
        device=device,
        checkpoint=draft.scratch / "checkpoint.safetensors",
    )
    tagger.save(draft.folder)
    draft.metrics = stored_metrics(metrics)
    draft.counts = {"sentences": len(corpus.splits), "words": len(corpus.form_ids)}
    draft.drops = drops_as_rows(Drops({Drop("sentence", "other_language"): int((~is_own).sum())}))
    draft.environment |= {"device": device, "precision": "float32"}


def _scorer_file(build: Artifact, language: str) -> str:
    return scorer_file(language, build.manifest.labeller.language)


def _in_language(build: Artifact, language: str) -> Bools:
    """Which of a build's sentences are in one of its languages."""
    if len(build.manifest.labellers) == 1:
        return np.ones(build.manifest.n_sentences, np.bool_)
    return sentences_in(language, build.files("sentences-*"), build.files("metadata-*"))
