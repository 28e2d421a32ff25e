"""What an artefact was made from, as a tree that is short enough to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from kpipe.storage.artifacts import MANIFEST, Artifact

_MAX_ALIKE = 3  # more siblings of one kind and origin are one node
_HASHES = ("revision", "sha256")
_HIDDEN = ("digest", "split", "pipeline_revision", "any_language")


@dataclass(frozen=True)
class Node:
    title: str
    seconds: float
    facts: str
    inputs: list["Node"]

    def lines(self) -> Iterator[str]:
        yield f"{self.title}  {self.seconds:.1f} s  {self.facts}".rstrip()
        for node in self.inputs:
            first, rest = ("└── ", "    ") if node is self.inputs[-1] else ("├── ", "│   ")
            yield from ((rest if i else first) + line for i, line in enumerate(node.lines()))


def tree(artifact: Artifact) -> Node:
    return _node([artifact], set())


def _node(alike: list[Artifact], drawn: set[Artifact]) -> Node:
    first = alike[0]
    title = f"{len(alike):,} × {first.kind}" if alike[1:] else f"{first.kind} {first.key}"
    if not _exists(first):
        return Node(title, 0, "(no longer in the store)", [])
    seconds = sum(artifact.manifest.seconds for artifact in alike)
    drawn.add(first)
    groups: dict[object, list[Artifact]] = {}
    for used in dict.fromkeys(first.inputs):
        groups.setdefault((used.kind, *used.inputs) if _exists(used) and used.inputs else used, []).append(
            used
        )
    inputs, above = [], []
    for group in groups.values():
        for part in [group] if group[_MAX_ALIKE:] else [[one] for one in group]:
            # A source is drawn each time, since it is what the reader is looking for.
            if part[0] in drawn and _exists(part[0]) and part[0].inputs:
                above.append(part[0].kind)
            else:
                inputs.append(_node(part, drawn))
    also = f" (also from the {', '.join(dict.fromkeys(above))} above)" if above else ""
    return Node(title, seconds, _facts(first) + also, inputs)


def _exists(artifact: Artifact) -> bool:
    return (artifact.folder / MANIFEST).exists()


def _facts(artifact: Artifact) -> str:
    facts: dict[str, Any] = {}
    for recorded in (artifact.manifest.notes, artifact.manifest.parameters):
        for name, value in recorded.items():
            facts |= value if isinstance(value, dict) else {name: value}
    shown = (
        (
            name,
            value[:12] if name in _HASHES else PurePath(value).name if str(value).startswith("/") else value,
        )
        for name, value in facts.items()
        if name not in _HIDDEN and value is not None and not isinstance(value, list)
    )
    return " ".join(f"{name}={value}" for name, value in shown)
