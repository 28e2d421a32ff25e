"""From labelled corpora to a tagger."""

from kpipe.corpus.splits import split_corpora
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.errors import InputError
from kpipe.extraction.scorer import SCORER_FILE, Scorer, default_scorer
from kpipe.languages import find_language
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.manifests import stored_metrics
from kpipe.tagger.corpus import Corpus
from kpipe.tasks.pretrained import EncoderSpec
from kpipe.tasks.stages import stage

EPOCHS = 10


def teacher_of(builds: list[Artifact]) -> str:
    """The encoder that labelled the builds.

    Raises:
        InputError: If they have different labellers, whose weights and signals mean different things.
    """
    methods = {build.manifest.labeller.method for build in builds}
    if len(methods) > 1:
        raise InputError(
            f"The corpora have different labellers ({', '.join(sorted(methods))}): use one for all."
        )
    if len({build.manifest.files.get(SCORER_FILE) for build in builds}) > 1:
        raise InputError(
            "The corpora have different labellers: another fit, encoder or version of kpipe made some. "
            "Label them again with one."
        )
    return builds[0].manifest.labeller.encoder


@stage("tagger", version=3)
def teach_tagger(draft: Draft, builds: list[Artifact], encoder: EncoderSpec, epochs: int, seed: int) -> None:
    """Train a tagger on builds that have one labeller. `encoder` gives its word-piece vectors."""
    from kpipe.encoding.hardware import Hardware
    from kpipe.encoding.known import weights_id
    from kpipe.encoding.vectors import piece_vectors
    from kpipe.tagger.fitting import fit_tagger

    checkpoint, language = Checkpoint.find(encoder.name), find_language(builds[0].manifest.labeller.language)
    scorer = next(map(Scorer.load, builds[0].files(SCORER_FILE)), None)
    if scorer and scorer.encoder not in (None, weights_id(checkpoint.folder)):
        if scorer.memory:
            raise InputError(
                "A fitted labeller teaches only a tagger with its own encoder: leave `encoder` out."
            )
        scorer = default_scorer(language)  # the teacher's reads signals that these vectors cannot give
    corpora = [build.files("sentences-*") for build in builds]
    files = [file for of_build in corpora for file in of_build]
    corpus = Corpus.read(files, split_corpora(corpora), language, scorer.n_signals if scorer else 0)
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
    draft.environment |= {"device": device, "precision": "float32"}
