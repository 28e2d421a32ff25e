"""The commands that look after the store: `lineage`, `verify`, `gc`, `use` and `catalog`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kpipe.cli.tables import print_table, shown
from kpipe.errors import InputError, unknown

if TYPE_CHECKING:
    from kpipe.storage.artifacts import Artifact
    from kpipe.storage.names import Names

_MAX_SIBLINGS = 3


@click.command()
@click.argument("name")
def lineage(name: str) -> None:
    """Draw what a model, corpus or artefact was made from, back to the source."""
    from kpipe.storage.store import Store

    roots = {f"{names.space} {name}": names.history(name)[-1] for names in _spaces() if name in names.all()}
    roots = roots or {name: found for found in Store.open().artifacts() if found.key == name}
    if not roots:
        raise unknown("model or corpus", name, _all_names())
    title, root = list(roots.items())[-1]
    click.echo(title)
    _draw([root], "", set())


def _draw(artifacts: list["Artifact"], indent: str, drawn: set["Artifact"]) -> None:
    """Many shards of the same kind and inputs are drawn as one line."""
    groups: dict[object, list[Artifact]] = {}
    for artifact in artifacts:
        inputs = tuple(artifact.inputs) if artifact.folder.exists() else None
        groups.setdefault((artifact.kind, inputs) if inputs else artifact, []).append(artifact)
    lines = [
        part
        for group in groups.values()
        for part in ([group] if len(group) > _MAX_SIBLINGS else [[one] for one in group])
    ]
    for group in lines:
        first, is_last = group[0], group is lines[-1]
        click.echo(f"{indent}{'└── ' if is_last else '├── '}{shown(_label(group))}")
        if first.folder.exists() and (first not in drawn or first.kind == "labels"):
            drawn.add(first)
            _draw(first.inputs, indent + ("    " if is_last else "│   "), drawn)


def _label(group: list["Artifact"]) -> str:
    first = group[0]
    if not first.folder.exists():
        return f"{first.kind} {first.key}  (no longer in the store)"
    manifest, facts = first.manifest, {}
    for key, value in (manifest["parameters"] | manifest["notes"]).items():
        nested = manifest["parameters"].get(key, {}) | value if isinstance(value, dict) else {key: value}
        facts |= {
            name: str(each)[:12] if name in ("revision", "sha256") else each for name, each in nested.items()
        }
    hidden = ("digest", "split", "pipeline_revision", "any_language")
    listed = " ".join(
        f"{key}={value}" for key, value in facts.items() if value not in (None, []) and key not in hidden
    )
    name = f"{len(group)} × {first.kind}" if len(group) > 1 else f"{first.kind} {first.key}"
    return f"{name}  {sum(each.manifest['seconds'] for each in group):.1f} s  {listed}"


@click.command()
def verify() -> None:
    """Find missing or altered files. The next run of their flow rebuilds just those."""
    from kpipe.progress import counted
    from kpipe.storage import garbage
    from kpipe.storage.store import Store

    store = Store.open()
    needed = garbage.ancestry(garbage.named(store))
    artifacts = sorted({*store.artifacts(), *needed}, key=lambda artifact: artifact.folder)
    faults = {
        artifact: artifact.verify()
        for artifact in counted(artifacts, "Verifying", "artefacts", len(artifacts))
    }
    damaged = [
        artifact
        for artifact in artifacts
        if faults[artifact] and (artifact in needed or artifact.folder.exists())
    ]
    for artifact in damaged:
        for fault in faults[artifact]:
            click.echo(
                fault
                + ("" if artifact in needed else " (no current build or model needs it: see `kpipe gc`)")
            )
    if damaged:
        raise InputError(
            f"{len(damaged):,} of {len(artifacts):,} artefacts are damaged. Run their flows again to rebuild them."
        )
    click.echo(f"All {len(artifacts):,} artefacts are whole.")


@click.command()
@click.option(
    "--keep",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    help="How many of each name's latest builds or models to keep.",
)
@click.option("--unfinished", is_flag=True, help="Also free what failed runs could resume from.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only show what would be deleted.")
def gc(keep: int, unfinished: bool, yes: bool, dry_run: bool) -> None:
    """Free what no kept build or model needs. It is safe beside a running build."""
    from kpipe.storage import garbage, runs
    from kpipe.storage.store import Store

    runs.mark_crashed(store := Store.open())
    if not (folders := garbage.find(store, keep=keep, unfinished=unfinished)):
        click.echo("Nothing to free.")
        return
    by_kind: dict[str, list[Path]] = {}
    for folder in folders:
        by_kind.setdefault(folder.parent.name, []).append(folder)
    rows = [[kind, len(listed), _megabytes(listed), _keys(listed)] for kind, listed in by_kind.items()]
    print_table(["to delete", "count", "MB", "ids"], rows)
    if not dry_run and (yes or click.confirm("Delete these?", abort=True)):
        click.echo(
            f"Deleted {len(garbage.free(store, folders, keep=keep, unfinished=unfinished)):,} folders."
        )


def _megabytes(folders: list[Path]) -> float:
    return (
        sum(path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file()) / 1e6
    )


def _keys(folders: list[Path]) -> str:
    return ", ".join(folder.name.removeprefix("key=") for folder in folders[:3]) + (
        ", …" if folders[3:] else ""
    )


@click.command()
@click.argument("name")
@click.argument("artifact_id", metavar="[ID]", required=False)
def use(name: str, artifact_id: str | None) -> None:
    """Point a corpus's or model's name at an earlier build or model. Without ID, list them.

    The start of an ID is enough.
    """
    known = [
        (names, artifact) for names in _spaces() if name in names.all() for artifact in names.history(name)
    ]
    if not known:
        raise unknown("model or corpus", name, _all_names())
    kept = [(names, artifact) for names, artifact in known if artifact.is_whole()]
    if artifact_id is None:
        rows = [
            [
                names.space,
                artifact.key,
                artifact.manifest["created_at"][:19],
                "current" * (artifact == names.history(name)[-1]),
            ]
            for names, artifact in kept
        ]
        print_table([name, "id", "made (UTC)", ""], rows)
        return
    if len(matches := [pair for pair in kept if pair[1].key.startswith(artifact_id)]) != 1:
        raise unknown(f"build or model of {name!r}:", artifact_id, [artifact.key for _, artifact in kept])
    ((names, artifact),) = matches
    names.point(name, artifact)
    click.echo(f"The {names.space} {name!r} is now {artifact.key}.")


@click.command()
def catalog() -> None:
    """Make catalog.duckdb anew, as after moving the store, and print its path."""
    from kpipe.storage.catalog import write
    from kpipe.storage.store import Store

    click.echo(write(Store.open().root))


def _spaces() -> list["Names"]:
    from kpipe.storage.names import SPACES, Names
    from kpipe.storage.store import Store

    return [Names(Store.open(), space) for space in SPACES]


def _all_names() -> list[str]:
    return sorted({name for names in _spaces() for name in names.all()})


COMMANDS = (lineage, verify, gc, use, catalog)
