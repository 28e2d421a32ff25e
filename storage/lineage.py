"""What an artefact was made from, as a tree that is short enough to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from kpipe.storage.artifacts import MANIFEST, Artifact
from kpipe.storage.manifests import Manifest

_MAX_ALIKE = 3  # more siblings of one kind and origin are one node
_HASHES = ("revision", "sha256")
_HIDDEN = ("digest", "split", "pipeline_revision", "any_language")


@dataclass(frozen=True)
class Node:
    """An artefact, or many alike: the time that it took, its settings, and what it was made from."""

    title: str
    seconds: float
    facts: str
    inputs: list["Node"]

    def lines(self) -> Iterator[str]:
        """The tree from this node down, drawn as text."""
        yield f"{self.title}  {self.seconds:.1f} s  {self.facts}".rstrip()
        for node in self.inputs:
            branch, indent = ("└── ", "    ") if node is self.inputs[-1] else ("├── ", "│   ")
            first, *rest = node.lines()
            yield branch + first
            yield from (indent + line for line in rest)


def tree(artifact: Artifact) -> Node:
    """The artefact's lineage, back to its sources.

    Raises:
        DamagedFileError: If a manifest on the way is damaged.
    """
    return _node([artifact], set())


def _node(alike: list[Artifact], drawn: set[Artifact]) -> Node:
    first = alike[0]
    title = f"{len(alike):,} × {first.kind}" if len(alike) > 1 else f"{first.kind} {first.key}"
    if not _exists(first):
        return Node(title, 0, "(no longer in the store)", [])
    seconds = sum(artifact.manifest.seconds for artifact in alike)
    drawn.add(first)
    inputs, kinds_above = [], []
    for group in _grouped(first.inputs):
        # A source is drawn each time, since it is what the reader is looking for.
        if group[0] in drawn and _has_inputs(group[0]):
            kinds_above.append(group[0].kind)
        else:
            inputs.append(_node(group, drawn))
    also = f" (also from the {', '.join(dict.fromkeys(kinds_above))} above)" if kinds_above else ""
    return Node(title, seconds, _facts(first.manifest) + also, inputs)


def _grouped(artifacts: list[Artifact]) -> Iterator[list[Artifact]]:
    """Many of one kind and with the same inputs together, and each other one alone."""
    groups: dict[object, list[Artifact]] = {}
    for artifact in dict.fromkeys(artifacts):
        likeness = (artifact.kind, *artifact.inputs) if _has_inputs(artifact) else artifact
        groups.setdefault(likeness, []).append(artifact)
    for group in groups.values():
        if len(group) > _MAX_ALIKE:
            yield group
        else:
            yield from ([artifact] for artifact in group)


def _exists(artifact: Artifact) -> bool:
    return (artifact.folder / MANIFEST).exists()


def _has_inputs(artifact: Artifact) -> bool:
    return _exists(artifact) and bool(artifact.inputs)


def _facts(manifest: Manifest) -> str:
    facts: dict[str, Any] = {}
    for arguments in (manifest.notes, manifest.parameters):
        for name, value in arguments.items():
            facts |= value if isinstance(value, dict) else {name: value}
    return " ".join(
        f"{name}={_shortened(name, value)}"
        for name, value in facts.items()
        if name not in _HIDDEN and value is not None and not isinstance(value, list)
    )


def _shortened(name: str, value: object) -> str:
    """The start of a hash, or the last part of a path."""
    text = str(value)
    if name in _HASHES:
        return text[:12]
    return PurePath(text).name if text.startswith("/") else text
