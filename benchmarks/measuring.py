"""What the benchmarks share."""

import multiprocessing
import os
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch
from xml.sax.saxutils import escape

from kpipe.corpus.drops import Drops
from kpipe.system.downloads import WIKIPEDIA_SAMPLE
from kpipe.system.parallel import THREAD_VARIABLES
from kpipe.wikipedia.cleaning import clean_wikitext
from kpipe.wikipedia.dump import Dump

R = TypeVar("R")
Table = list[dict[str, object]]

_HEAD = """<mediawiki xml:lang="en">
<siteinfo>
<base>https://en.wikipedia.org/wiki/Main_Page</base>
<namespaces>
<namespace key="10">Template</namespace>
</namespaces>
</siteinfo>
"""


def timed(work: Callable[[], R], at_least: float = 0) -> tuple[float, R]:
    """The median time of as many runs as fill `at_least` seconds, and the result."""
    times: list[float] = []
    while not times or sum(times) < at_least:
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return sorted(times)[len(times) // 2], result


def in_own_process(work: Callable[..., R], *arguments: object) -> R:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


@contextmanager
def limited_to_cores(count: int) -> Iterator[None]:
    """Processes that start within the block compute on so many cores. On Linux they can use no others."""
    with ExitStack() as undo:
        undo.enter_context(patch.dict(os.environ, dict.fromkeys(THREAD_VARIABLES, str(count))))
        if sys.platform == "linux":
            allowed = os.sched_getaffinity(0)
            os.sched_setaffinity(0, sorted(allowed)[:count])
            undo.callback(os.sched_setaffinity, 0, allowed)
        yield


def peak_megabytes() -> int:
    if sys.platform == "linux":  # where getrusage counts the memory of the parent too
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 2**20


def command(*arguments: object, stdin: str = "") -> None:
    subprocess.run(
        [sys.executable, "-m", *map(str, arguments)],
        input=stdin.encode(),
        check=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )


def sample_pages() -> list[list[str]]:
    """The sentences of each page of the Wikipedia sample."""
    return [clean_wikitext(page.wikitext) for page in Dump(WIKIPEDIA_SAMPLE.fetch(), Drops())]


def sample_sentences(n: int) -> list[str]:
    return random.Random(0).sample([sentence for page in sample_pages() for sentence in page], n)


def write_dump(path: Path, megabytes: float) -> Path:
    """The sample's real pages, over and over under new ids, with each copy's sentences made distinct."""
    pages = list(Dump(WIKIPEDIA_SAMPLE.fetch(), Drops()))

    def copies() -> Iterator[str]:
        for number in range(sys.maxsize):
            page, copy = pages[number % len(pages)], number // len(pages)
            text = escape(page.wikitext.replace(" the ", f" the {copy} ") if copy else page.wikitext)
            head = f"<page>\n<title>{escape(page.title)}</title>\n<ns>0</ns>\n<id>{number + 1}</id>\n"
            head += "<revision>\n<id>1</id>\n"
            yield f'{head}<text xml:space="preserve">{text}</text>\n</revision>\n</page>\n'

    with path.open("w", encoding="utf-8") as file:
        file.write(_HEAD)
        for page in copies():
            file.write(page)
            if file.tell() > megabytes * 1e6:
                break
        file.write("</mediawiki>\n")
    return path
