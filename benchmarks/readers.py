"""Reading 1,000 PDF files and 1,000 web pages, against the bare libraries that kpipe reads them with."""

import html
import multiprocessing
import tempfile
import textwrap
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil
from joblib.externals.loky import get_reusable_executor

from benchmarks.measuring import Table, in_own_process, peak_megabytes, sample_sentences
from kpipe.documents import storing
from kpipe.documents.columns import Columns
from kpipe.system.hashing import hash_file

N_FILES = 1000
N_DISTINCT = 20
N_PAGES = 4


def tables(data: Path | None) -> list[Table]:
    """Each row is timed in a new process, with the start of its workers."""
    sentences = sample_sentences(10_000)
    paragraphs = [" ".join(sentences[start : start + 5]) for start in range(0, len(sentences), 5)]
    rows: Table = []
    for ending, write, bare in [(".pdf", _write_pdf, _bare_pdfium), (".html", _write_page, _bare_lxml)]:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            files = [folder / f"{number:04}{ending}" for number in range(N_FILES)]
            for number, file in enumerate(files):
                if number < N_DISTINCT:
                    write(file, paragraphs[number::N_DISTINCT])
                else:
                    file.write_bytes(files[number % N_DISTINCT].read_bytes())
            first, tenth = folder / "first", files[: N_FILES // 10]
            for name, n_files, read in [
                ("the bare library", N_FILES, partial(bare, files)),
                ("kpipe", len(tenth), partial(_store, tenth, folder / "tenth")),
                ("kpipe", N_FILES, partial(_store, files, first)),
                ("kpipe, one file changed", N_FILES, partial(_change_one, files, folder / "second", first)),
            ]:
                rows.append(
                    {"files": f"{n_files:,} {ending}", "reader": name} | in_own_process(_measure, read)
                )
    return [rows]


def _measure(read: Callable[[], object]) -> dict[str, object]:
    started, cpu_before = time.perf_counter(), _cpu_seconds()
    read()
    seconds, workers = time.perf_counter() - started, multiprocessing.active_children()
    largest_worker = max((psutil.Process(worker.pid).memory_info().rss for worker in workers), default=0)
    row = {
        "CPU seconds": round(_cpu_seconds() - cpu_before, 1),
        "seconds": round(seconds, 1),
        "peak MB": peak_megabytes(),
        "MB of a worker at the end": largest_worker // 2**20,
    }
    get_reusable_executor(reuse=True).shutdown()
    return row


def _cpu_seconds() -> float:
    process = psutil.Process()
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children()))


def _store(files: list[Path], folder: Path, earlier: Path | None = None) -> None:
    """Hash, read and store the files, as `label-documents` does before it labels them."""
    named = {file.name: file for file in files}
    keys = storing.file_keys(named, {file: hash_file(file) for file in files}, Columns())
    texts = storing.EarlierTexts(sorted(earlier.iterdir()) if earlier else [])
    folder.mkdir()
    storing.store_documents(named, folder, keys=keys, columns=Columns(), optional=(), earlier=texts)


def _change_one(files: list[Path], folder: Path, earlier: Path) -> None:
    files[0].write_bytes(files[1].read_bytes())
    _store(files, folder, earlier)


def _bare_pdfium(files: list[Path]) -> int:
    import pypdfium2

    n_characters = 0
    for file in files:
        with pypdfium2.PdfDocument(file) as document:
            n_characters += sum(len(page.get_textpage().get_text_range()) for page in document)
    return n_characters


def _bare_lxml(files: list[Path]) -> int:
    import lxml.html

    return sum(len(lxml.html.fromstring(file.read_bytes()).text_content()) for file in files)


def _write_pdf(path: Path, paragraphs: list[str]) -> None:
    """Pages of two columns, with an embedded font, a running head and page numbers."""
    import matplotlib
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    plain = [paragraph.encode("ascii", "ignore").decode() for paragraph in paragraphs]
    lines = [line for paragraph in plain for line in [*textwrap.wrap(paragraph, 50), ""]]
    with matplotlib.rc_context({"pdf.fonttype": 42, "text.parse_math": False}), PdfPages(path) as pages:
        for number in range(N_PAGES):
            page = Figure((8.5, 11))
            page.text(0.08, 0.95, f"Journal of Samples, page {number + 1}", size=8)
            for left in (0.08, 0.52):
                column, lines = lines[:55], lines[55:]
                page.text(left, 0.9, "\n".join(column), size=9, va="top")
            pages.savefig(page)


def _write_page(path: Path, paragraphs: list[str]) -> None:
    """An article with links in it, between a menu and a footer."""
    menu = "".join(f'<li class="item"><a href="/{number}">Topic {number}</a></li>' for number in range(60))
    linked = (html.escape(text).replace(" of ", ' <a href="/of">of</a> ') for text in paragraphs[:30])
    article = "".join(f"<p>{text}</p>" for text in linked)
    body = f"<nav><ul>{menu}</ul></nav><div><h1>Samples</h1>{article}</div><footer>{menu}</footer>"
    path.write_text(f'<!DOCTYPE html><meta charset="utf-8"><title>Samples</title>{body}', "utf-8")
