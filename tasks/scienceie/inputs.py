"""What a ScienceIE system is made from: its corpus, and knowledge from outside it."""

import json
import shutil
from pathlib import Path

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.errors import InputError
from kpipe.scienceie import data, entries, knowledge, unlabelled
from kpipe.scienceie.official import download_zips
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.tasks.documents import DocumentFiles
from kpipe.tasks.pretrained import EncoderSpec, PipelineSpec
from kpipe.tasks.stages import InputFile, record_files, stage, step


@step
def fetch_brat(source: str | None) -> tuple[Artifact, DocumentFiles]:
    files = entries.find_files(source) if source else download_zips()
    name = Path(source).resolve().name if source else "ScienceIE 2017"
    return record_files(name, files), DocumentFiles(name, files)


@step
def find_file(path: str | None) -> InputFile | None:
    if path and not Path(path).expanduser().is_file():
        raise InputError(f"No such file: {path}")
    return InputFile.of(Path(path).expanduser()) if path else None


@stage("annotated", version=1)
def read_annotated(draft: Draft, origin: Artifact, source: DocumentFiles) -> None:
    splits = data.read_splits(source.files)
    for split in data.SPLITS:
        data.write_passages(draft.folder / f"{split}.jsonl", splits[split])
        draft.counts[split] = len(splits[split])
    facts = {
        "types": sorted({span.type for passage in splits["train"] for span in passage.spans}),
        "also_in_train": {
            split: unlabelled.repeated_in(splits[split], splits["train"]) for split in ("dev", "test")
        },
    }
    (draft.folder / "corpus.json").write_text(json.dumps(facts))
    data.write_as_dataset(draft.folder / "keyphrases" / "held-out.jsonl", splits["test"] or splits["dev"])


@stage("unlabelled", version=1)
def read_unlabelled(draft: Draft, corpus: Artifact, source: DocumentFiles, max_words: int) -> None:
    labelled = [
        passage for split in data.SPLITS for passage in data.read_passages(corpus.folder / f"{split}.jsonl")
    ]
    passages = unlabelled.read_unlabelled(source.files, labelled, max_words)
    data.write_passages(draft.folder / "unlabelled.jsonl", passages)
    draft.counts = {
        "passages": len(passages),
        "words": sum(len(passage.text.split()) for passage in passages),
    }


@stage("word-counts", version=1)
def count_wikipedia_words(draft: Draft, parts: list[Artifact]) -> None:
    if not (files := [file for part in parts for file in part.files()]):
        raise InputError("The `wikipedia` source yields no sentence to count words in.")
    draft.counts["pages"] = knowledge.count_words(files, draft.folder, draft.scratch)


@stage("knowledge", version=1)
def gather_knowledge(
    draft: Draft,
    counts: Artifact,
    glove: InputFile | None,
    lexicon: InputFile | None,
    encoder: EncoderSpec | None,
    spacy: PipelineSpec,
) -> None:
    """Word vectors come from `glove`, or else from the `encoder`."""
    knowledge.write_pipeline(spacy.pipeline, draft.folder)
    shutil.copy(counts.files()[0], draft.folder)
    draft.counts["lexicon_terms"] = knowledge.write_lexicon(lexicon.path if lexicon else None, draft.folder)
    if glove:
        knowledge.write_vectors(*knowledge.read_glove(glove.path), draft.folder)
    elif encoder:
        from kpipe.encoding.vectors import piece_vectors, principal_components

        tokenizer, vectors = piece_vectors(Checkpoint.find(encoder.name))
        knowledge.write_vectors(
            tokenizer, principal_components(vectors, knowledge.VECTOR_WIDTH).numpy(), draft.folder
        )
