"""`kpipe diff`."""

from typing import TYPE_CHECKING

import click

from kpipe.display.tables import print_table
from kpipe.errors import InputError

if TYPE_CHECKING:
    from kpipe.storage.artifacts import Artifact
    from kpipe.storage.differences import Changes
    from kpipe.storage.store import Store
    from kpipe.storage.versions import Version


@click.command()
@click.argument("name")
@click.argument("old_id", metavar="[OLD]", required=False)
@click.argument("new_id", metavar="[NEW]", required=False)
@click.option("--model", "of_model", is_flag=True, help="Compare models, where a corpus has the same name.")
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=10,
    show_default=True,
    help="The most rows for each kind of change; 0 shows all.",
)
def diff(name: str, old_id: str | None, new_id: str | None, of_model: bool, limit: int) -> None:
    """Show the documents, terms and scores in which two builds or models of one name differ.

    By default it compares the current one with what is held back, or else the one before with the current
    one. OLD alone is compared with the current one. `kpipe use NAME` lists the ids.
    """
    from kpipe.storage.scores import made_from
    from kpipe.storage.store import Store
    from kpipe.storage.versions import versions_of, versions_to_compare

    store = Store.open()
    versions = [version for version in versions_of(store, name) if version.artifact.is_whole()]
    models = [version for version in versions if version.space == "model"]
    if of_model and not models:
        raise InputError(f"No model is named {name!r}.")
    old, new = versions_to_compare(models if of_model else versions, name, old_id, new_id)
    click.echo(f"The {old.space} {name!r}, from {_described(old)} to {_described(new)}.")
    if new.held:
        click.echo(" ".join(new.held.reasons))
    if old.space == "model":
        _print_scores(store, old.artifact, new.artifact)
        return
    _print_builds(store, old.artifact, new.artifact, limit or None)
    old_tagger, new_tagger = (made_from(each.artifact, [m.artifact for m in models]) for each in (old, new))
    if old_tagger and new_tagger:
        _print_scores(store, old_tagger, new_tagger)
    else:
        click.echo(f"\nScores: none, since the store has no model {name!r} for each of these builds.")


def _described(version: "Version") -> str:
    made = version.artifact.manifest.created_at[:16].replace("T", " ")
    return f"{version.artifact.key} ({version.state}, made {made} UTC)"


def _print_builds(store: "Store", old: "Artifact", new: "Artifact", limit: int | None) -> None:
    from kpipe.storage import catalog
    from kpipe.storage.differences import changed_documents, changed_terms

    before, after = old.manifest, new.manifest
    if before.parameters["labeller"] != after.parameters["labeller"]:
        click.echo("They have different labellers.")
    click.echo()
    counts = [[unit, before.counts.get(unit), n] for unit, n in after.counts.items()]
    print_table(["", "before", "after"], counts)
    with catalog.connect(store.root) as views:
        _print_changes("Documents", ["id", "title"], changed_documents(views, old, new, limit))
        columns = ["term", "documents before", "after", "score before", "after"]
        _print_changes("Terms", columns, changed_terms(views, old, new, limit))


def _print_changes(title: str, columns: list[str], changes: "Changes") -> None:
    counted = ", ".join(f"{count:,} {change}" for change, count in changes.counts.items())
    is_cut = len(changes.rows) < sum(changes.counts.values())
    click.echo(f"\n{title}: {counted or 'no change'}.{' `--limit 0` lists all.' if is_cut else ''}")
    if changes.rows:
        print_table(["", *columns], changes.rows)


def _print_scores(store: "Store", old: "Artifact", new: "Artifact") -> None:
    from kpipe.storage.scores import paired_scores

    rows = []
    for pair in paired_scores(store, old, new):
        before, after = ("" if value is None else f"{100 * value:.1f}" for value in (pair.old, pair.new))
        change = "" if pair.old is None or pair.new is None else f"{100 * (pair.new - pair.old):+.1f}"
        rows.append([pair.dataset, pair.metric, before, after, change if pair.is_same_data else "other gold"])
    click.echo(f"\nScores in percent, of the models {old.key} and {new.key}:")
    print_table(["on", "metric", "before", "after", "change"], rows)
