"""The rounds of augmentation with a whole trained system, the teacher, as the identifier (the paper's Q)."""

from dataclasses import replace

from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.data.corpus import read_passages, write_passages
from kpipe.scienceie.generator.networks import NetworkSpec
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.system.progress import counted
from kpipe.tasks.scienceie.generator import dev_metrics, train_and_save
from kpipe.tasks.scienceie.loading import load_data, restore_generator
from kpipe.tasks.scienceie.rounds import passages_of_round, record_accepted
from kpipe.tasks.stages import stage
from kpipe.training.schedule import Schedule

_GRADED = "graded.jsonl"


@stage("round", version=4)
def label_with_teacher(
    draft: Draft, teacher: Artifact, unlabelled: Artifact, number: int, n_rounds: int
) -> None:
    """Have a model label this round's part of the unlabelled text. Rounds count from 1."""
    from kpipe.scienceie.system import MentionExtractor
    from kpipe.scienceie.teaching import label_texts

    model = MentionExtractor.load(teacher.folder, teacher.manifest.argument("network", NetworkSpec).precision)
    passages = passages_of_round(unlabelled, number, n_rounds)
    found = label_texts(model, [passage.text for passage in passages])
    labelled = list(zip(passages, counted(found, "Labelling", "paragraphs", len(passages)), strict=True))
    graded = [Passage(passage.id, passage.text, labels.graded) for passage, labels in labelled]
    write_passages(draft.folder / _GRADED, graded)
    record_accepted(draft, number, [replace(passage, spans=labels.accepted) for passage, labels in labelled])
    on_dev = {metric.metric: metric.value for metric in teacher.manifest.metrics if metric.dataset == "dev"}
    quality = {f"q_{name}": on_dev[f"identification_{name}"] for name in ("precision", "recall")}
    draft.metrics += dev_metrics(quality, step=number)


@stage("taught-generator", version=1)
def teach_generator(
    draft: Draft,
    training_data: Artifact,
    network: NetworkSpec,
    last_generator: Artifact,
    labels: Artifact,
    schedule: Schedule,
) -> None:
    """Train the generator further on the annotated passages and on what `label_with_teacher` gave.

    Its figures say how good it is on dev after the round, and before the first.
    """
    from kpipe.scienceie.generator.training import score_on_dev

    data, number = load_data(training_data, salience=None), labels.manifest.argument("number", int)
    generator = restore_generator(data, network, last_generator)
    by_round = {0: score_on_dev(generator, data)} if number == 1 else {}
    passages = data.corpus.splits["train"] + read_passages(labels.folder / _GRADED)
    train_and_save(draft, generator, data, passages, schedule)
    by_round[number] = score_on_dev(generator, data)
    for step, scores in by_round.items():
        draft.metrics += dev_metrics({f"g_{name}": value for name, value in scores.items()}, step)
