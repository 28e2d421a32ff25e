"""A corpus with its knowledge, and the steps of the paper's Algorithm 1 on them."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.metrics.records import Metric
from kpipe.scienceie.analysis import Analysis
from kpipe.scienceie.brat import Passage
from kpipe.scienceie.candidates import Candidates
from kpipe.scienceie.data import SPLITS, read_passages
from kpipe.scienceie.generator import Beliefs, CandidateTagger, teach
from kpipe.scienceie.knowledge import Knowledge
from kpipe.scienceie.ranker import Labelled, Ranker
from kpipe.scienceie.scoring import candidate_recall, score
from kpipe.training.loop import Scores
from kpipe.training.schedule import Schedule


class Workbench:
    """Each set of texts is analysed once, however many steps read it."""

    def __init__(self, corpus: Path, knowledge: Path) -> None:
        self.splits = {split: read_passages(corpus / f"{split}.jsonl") for split in SPLITS}
        facts = json.loads((corpus / "corpus.json").read_bytes())
        self.types: list[str] = facts["types"]
        self._also_in_train: dict[str, list[str]] = facts["also_in_train"]
        self._knowledge = Knowledge(knowledge)
        self._analyses: dict[tuple[str, ...], Analysis] = {}

    @property
    def scored_splits(self) -> dict[str, list[Passage]]:
        """Dev, and test if the corpus has one."""
        return {split: self.splits[split] for split in ("dev", "test") if self.splits[split]}

    def analysis(self, passages: Sequence[Passage]) -> Analysis:
        texts = tuple(passage.text for passage in passages)
        analysis = self._analyses.get(texts) or Analysis(texts, self._knowledge)
        if not any(passage.partial for passage in passages):  # unlabelled text is read by one round only
            self._analyses[texts] = analysis
        return analysis

    def labelled(self, passages: Sequence[Passage], beliefs: Path, sources: Sequence[str]) -> Labelled:
        return Labelled(Candidates(self.analysis(passages), Beliefs.load(beliefs), sources), passages)

    def propose(
        self, generator: CandidateTagger, passages: Sequence[Passage], sources: Sequence[str]
    ) -> Candidates:
        analysis = self.analysis(passages)
        return Candidates(analysis, generator.believe(analysis), sources)

    def fold(self, number: int, n_folds: int) -> tuple[list[Passage], list[Passage]]:
        """The training passages outside the fold, and those in it."""
        train = self.splits["train"]
        return [passage for i, passage in enumerate(train) if i % n_folds != number], train[number::n_folds]

    def new_generator(self, encoder: Checkpoint | None, seed: int) -> CandidateTagger:
        """The span model on an encoder; with none, the paper's BiLSTM."""
        torch.manual_seed(seed)
        if encoder:
            from kpipe.scienceie.span_model import SpanTagger

            return SpanTagger.pretrained(encoder, len(self.types))
        from kpipe.scienceie.bilstm import BiLSTMTagger

        return BiLSTMTagger(self._knowledge.vectors(["a"]).shape[1], len(self.types))

    def teach(
        self, generator: CandidateTagger, passages: Sequence[Passage], schedule: Schedule, checkpoint: Path
    ) -> list[Scores]:
        dev = self.splits["dev"]
        return teach(
            generator,
            (self.analysis(passages), passages),
            (self.analysis(dev), dev),
            self.types,
            schedule,
            checkpoint,
        )

    def report(self, ranker: Ranker, split: str, labelled: Labelled) -> list[Metric]:
        """The official scores on a split, and again without any passages that training also holds."""
        candidates, passages = labelled
        pairs = dict(
            enumerate(zip(ranker.predict(candidates), (passage.spans for passage in passages), strict=True))
        )
        parts = {split: list(pairs.values())}
        if seen := self._also_in_train[split]:
            parts[f"{split}, not in train"] = [
                pair for i, pair in pairs.items() if passages[i].id not in seen
            ]
        return [
            Metric(name, *figure)
            for name, kept in parts.items()
            for figure in score([said for said, _ in kept], [gold for _, gold in kept]).items()
        ]


def recall_of(held_out: Sequence[Labelled]) -> list[Metric]:
    """How many gold spans are candidates at all, in training text that G had not learned from."""
    found = [spans for candidates, _ in held_out for spans in candidates.in_characters()]
    gold = [passage.spans for _, passages in held_out for passage in passages]
    return [Metric("train", *figure) for figure in candidate_recall(found, gold).items()]
