"""What a ScienceIE system is made from: its corpus, unlabelled text, and knowledge from outside them."""

import shutil
from itertools import chain
from pathlib import Path

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.errors import InputError
from kpipe.scienceie.data import unlabelled, word_counts
from kpipe.scienceie.data.corpus import Corpus, write_as_dataset, write_passages
from kpipe.scienceie.data.entries import find_files
from kpipe.scienceie.data.lexicon import write_lexicon
from kpipe.scienceie.data.official import download_zips
from kpipe.scienceie.data.spacy_pipeline import save_pipeline
from kpipe.scienceie.data.splits import read_splits
from kpipe.scienceie.data.word_vectors import WordVectors
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.tasks.documents import DocumentFiles
from kpipe.tasks.pretrained import EncoderSpec, PipelineSpec
from kpipe.tasks.stages import InputFile, record_files, stage, step


@step
def fetch_brat(source: str | None) -> tuple[Artifact, DocumentFiles]:
    """Find and hash a brat corpus, by default ScienceIE. Returns the record of its files, and the files."""
    files = find_files(source) if source else download_zips()
    name = Path(source).resolve().name if source else "ScienceIE 2017"
    return record_files(name, files), DocumentFiles(name, files)


@step
def find_file(path: str | None) -> InputFile | None:
    """Hash an optional file, or raise `InputError` if it is given and missing."""
    if not path:
        return None
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"No such file: {path}")
    return InputFile.of(file)


@step
def fingerprint_analysis() -> str:
    """A hash of how texts become tokens, sentences and phrases, for the key of the training data."""
    from kpipe.scienceie.data.analysis import fingerprint

    return fingerprint()


@stage("annotated", version=2)
def read_annotated(draft: Draft, origin: Artifact, source: DocumentFiles) -> None:
    """Check the corpus, and store its splits. The test split, or else dev, is also stored for `evaluate`."""
    splits = read_splits(source.files)
    Corpus.of(splits).save(draft.folder)
    write_as_dataset(draft.folder / "keyphrases" / "held-out.jsonl", splits["test"] or splits["dev"])
    draft.counts = {split: len(passages) for split, passages in splits.items()}


@stage("unlabelled", version=1)
def read_unlabelled(
    draft: Draft, origin: Artifact, corpus: Artifact, source: DocumentFiles, max_words: int
) -> None:
    """Store about `max_words` of the text beside the corpus, none of which is in an annotated passage."""
    labelled = chain.from_iterable(Corpus.load(corpus.folder).splits.values())
    passages = unlabelled.read_unlabelled(source.files, labelled, max_words)
    write_passages(draft.folder / "unlabelled.jsonl", passages)
    draft.counts = {
        "passages": len(passages),
        "words": sum(len(passage.text.split()) for passage in passages),
    }


@stage("word-counts", version=1)
def count_wikipedia_words(draft: Draft, parts: list[Artifact]) -> None:
    """Count the words of cleaned pages, or raise `InputError` if there are none."""
    files = [file for part in parts for file in part.files()]
    if not files:
        raise InputError("The `wikipedia` source yields no sentence to count words in.")
    draft.counts["pages"] = word_counts.count_words(files, draft.folder, draft.scratch)


@stage("training-data", version=1)
def assemble_training_data(
    draft: Draft,
    corpus: Artifact,
    counts: Artifact,
    glove: InputFile | None,
    lexicon: InputFile | None,
    encoder: EncoderSpec | None,
    spacy: PipelineSpec,
    analysis: str,
) -> None:
    """The folder of a `TrainingData`. Word vectors come from `glove`, or else from the `encoder`.

    `analysis` is only for the key. Every later stage reads this artefact, so their keys follow.
    """
    Corpus.load(corpus.folder).save(draft.folder)
    knowledge = draft.folder / "knowledge"
    knowledge.mkdir()
    save_pipeline(spacy.pipeline, knowledge)
    shutil.copy(counts.folder / word_counts.FILE, knowledge)
    draft.counts["lexicon_terms"] = write_lexicon(lexicon.path if lexicon else None, knowledge)
    if glove:
        WordVectors.from_glove(glove.path).save(knowledge)
    elif encoder:
        WordVectors.from_encoder(Checkpoint.find(encoder.name)).save(knowledge)
