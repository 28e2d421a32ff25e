"""The output formats of `kpipe extract`, and writing its results in one of them.

To add a format, write a module with a `Printer` function, and give it a line in `FORMATS`.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from kpipe.documents.reading import Document
from kpipe.documents.unpacking import COMPRESSIONS
from kpipe.errors import InputError
from kpipe.extraction.results import Keyphrase
from kpipe.system.outputs import describe_output, require_new_folder, written_to

Extractions = Iterator[tuple[Document, list[Keyphrase]]]
Printer = Callable[[Extractions], None]  # writes to `sys.stdout`, or to its `buffer`
FolderWriter = Callable[[Extractions, Path], None]  # fills an empty folder


@dataclass(frozen=True)
class OutputFormat:
    """A way to write out documents' keyphrases.

    Attributes:
        name: What `--format` calls it.
        endings: Those of an `--output` that choose it, in lower case.
        printer: Its `Printer`, as `module:function`. The module is imported when it is used.
        folder_writer: If `--output` names a folder for this format, its `FolderWriter`, likewise.
        is_binary: Whether it is unfit for a terminal.
        top: The default of `--top`.
    """

    name: str
    endings: tuple[str, ...]
    printer: str
    folder_writer: str | None = None
    is_binary: bool = False
    top: str = "10"


FORMATS = (
    OutputFormat("table", (), "kpipe.export.to_table:write"),
    OutputFormat("jsonl", (".jsonl", ".ndjson"), "kpipe.export.to_jsonl:write"),
    OutputFormat("documents", (), "kpipe.export.to_documents:write"),
    OutputFormat("csv", (".csv",), "kpipe.export.to_csv:write"),
    OutputFormat("parquet", (".parquet",), "kpipe.export.to_parquet:write", is_binary=True),
    OutputFormat("brat", (".brat",), "kpipe.export.to_brat:write", "kpipe.export.to_brat:fill", top="all"),
    OutputFormat("html", (".html", ".htm"), "kpipe.export.to_html:write"),
)
# The default format, a table for people, would mislead under a name with one of these endings.
_PROMISING_ENDINGS = (".json", ".tsv", ".xls", ".xlsx", ".xml", ".ann", ".pdf", ".docx", *COMPRESSIONS)


def choose_format(name: str | None, output: Path | None) -> OutputFormat:
    """The format with this `name`; else the one that the ending of `output` stands for; else `table`.

    Raises:
        InputError: The ending promises a format that there is not, or `output` does not suit the format.
    """
    by_name = {each.name: each for each in FORMATS}
    by_ending = {ending: each for each in FORMATS for ending in each.endings}
    shown = describe_output(output) if output else ""
    ending = Path(shown.partition("?query-")[0]).suffix.lower()
    if not name and ending in _PROMISING_ENDINGS and ending not in by_ending:
        advice = f"Give --format, or end it in one of {', '.join(by_ending)}."
        raise InputError(f"--output {shown}: there is no format {ending[1:]}. {advice}")
    chosen = by_name[name] if name else by_ending.get(ending, by_name["table"])
    _check_destination(chosen, output)
    return chosen


def write_extractions(extractions: Extractions, output_format: OutputFormat, output: Path | None) -> None:
    """Write out documents' keyphrases as they come.

    Args:
        extractions: Each document with its keyphrases.
        output_format: What `choose_format` gave for this `output`.
        output: A file or folder, which appears only once it is whole; or None for standard output.
    """
    print_all: Printer = resolve_name(output_format.printer)
    if output is None:
        print_all(extractions)
        return
    with written_to(output) as partial:
        if output_format.folder_writer:
            fill: FolderWriter = resolve_name(output_format.folder_writer)
            partial.mkdir()
            fill(extractions, partial)
        else:
            with partial.open("w", encoding="utf-8", newline="") as file, redirect_stdout(file):
                print_all(extractions)


def _check_destination(output_format: OutputFormat, output: Path | None) -> None:
    if output is None:
        if output_format.is_binary and sys.stdout.isatty():
            raise InputError(f"The format {output_format.name} is not for a terminal: give --output.")
    elif output_format.folder_writer:
        require_new_folder(output)
    elif output.is_dir():
        raise InputError(f"--output {output} is a folder that is already there.")
