"""From the placed words of a PDF's pages to their lines, in reading order and without running heads.

Places are in points, and grow to the right and downwards. Gaps are measured in heights of a line.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

Word = tuple[str, float, float, float, float]  # text, left, right, top, bottom

_CELL_GAP = 0.8  # a wider gap between words parts two cells or columns
_MAX_SPACE = 2.0  # in a line whose spaces are all wide
_MAX_LINE_STEP = 1.7  # from one line of a paragraph to the next
_MIN_COLUMN_WORDS = 4  # in a line of running text
_MIN_COLUMN_LINES = 3
_MAX_HEAD_ROWS = 3
_MARGIN_SHARE = 0.07  # of a page's height
_N_NEARBY = 8
_HEAD_GAP = 0.5  # between a running head and the body
_PAGE_NUMBER = re.compile(
    r"\W*(page )?(\d{1,4}|(?=[ivx])x{0,3}(ix|iv|v?i{0,3}))( ?(of|/) ?\d+)?\W*", re.IGNORECASE
)


class Line(NamedTuple):
    """The words that stand side by side in one column or table cell."""

    text: str
    left: float
    right: float
    top: float
    bottom: float

    @property
    def height(self) -> float:
        """Which stands for the size of its type."""
        return self.bottom - self.top

    @property
    def n_words(self) -> int:
        return self.text.count(" ") + 1

    def is_level_with(self, other: "Line") -> bool:
        """Whether the two are in the same row of the page."""
        return abs(self.bottom - other.bottom) < min(self.height, other.height) / 2

    def shares_column_with(self, other: "Line") -> bool:
        """Whether one is above the other, however far."""
        return self.left < other.right and other.left < self.right


def join_words(words: Iterable[Word]) -> list[Line]:
    """The lines of one page, from its words in the order they are drawn."""
    rows: list[list[Word]] = []
    last_left = last_top = last_bottom = 0.0
    for word in words:
        _, left, _, top, bottom = word
        is_level = last_top < (top + bottom) / 2 < last_bottom or top < (last_top + last_bottom) / 2 < bottom
        if rows and is_level and left >= last_left:
            rows[-1].append(word)
        else:
            rows.append([word])
        last_left, last_top, last_bottom = left, top, bottom
    gaps = list(map(_wide_gaps, rows))
    lines = []
    for number, (row, cuts) in enumerate(zip(rows, gaps, strict=True)):
        if cuts and _is_stretched(row, rows[max(0, number - _N_NEARBY) : number + _N_NEARBY]):
            cuts = []
        cuts = [cut for cut in cuts if not _is_space_in_prose(rows, gaps, number, cut)]
        lines += [_as_line(row[start:end]) for start, end in pairwise([0, *cuts, len(row)])]
    return lines


def _wide_gaps(row: list[Word]) -> list[int]:
    """The numbers of the words that stand too far from the one before to be in the same cell or column."""
    gaps = [word[1] - before[2] for before, word in pairwise(row)]
    *_, top, bottom = row[len(row) // 2]
    widest_space = _CELL_GAP * (bottom - top)
    if len(gaps) > 1:
        widest_space = min(max(widest_space, 2 * min(gaps)), _MAX_SPACE * (bottom - top))
    return [number for number, gap in enumerate(gaps, 1) if gap > widest_space]


def _is_stretched(row: list[Word], nearby: list[list[Word]]) -> bool:
    """Whether it is a justified line: all its gaps are wide, and it is as long as a line nearby."""
    left, right = row[0][1], row[-1][2]
    narrowest = min(word[1] - before[2] for before, word in pairwise(row))
    return narrowest > _CELL_GAP * (row[0][4] - row[0][3]) and any(
        abs(other[0][1] - left) < 1
        and abs(other[-1][2] - right) < 1
        and len(other) > 2
        and not _wide_gaps(other)
        for other in nearby
    )


def _is_space_in_prose(rows: list[list[Word]], gaps: list[list[int]], number: int, cut: int) -> bool:
    """Whether a wide gap is only a wide space, as after a full stop: the next or last line runs across it.

    A gap between cells or columns has another above or below it.
    """
    (_, _, start, top, bottom), (_, end, *_) = rows[number][cut - 1 : cut + 1]
    if end - start > _MAX_SPACE * (bottom - top):
        return False
    is_crossed = False
    for other in (number - 1, number + 1):
        if not 0 <= other < len(rows):
            continue
        row = rows[other]
        if any(row[gap - 1][2] < end and start < row[gap][1] for gap in gaps[other]):
            return False
        is_close = abs(row[0][4] - bottom) < _MAX_LINE_STEP * (bottom - top)
        is_crossed |= is_close and len(row) >= _MIN_COLUMN_WORDS and row[0][1] < start and end < row[-1][2]
    return is_crossed


def _as_line(words: list[Word]) -> Line:
    texts, lefts, rights, tops, bottoms = zip(*words, strict=True)
    return Line(" ".join(texts), lefts[0], rights[-1], _median(tops), _median(bottoms))


def _median(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return ordered[len(ordered) // 2]


def body_height(pages: list[list[Line]]) -> float:
    """The height of the lines that have most of the text, or 0 if there are none."""
    characters: Counter[float] = Counter()
    for page in pages:
        for line in page:
            characters[round(line.height, 1)] += len(line.text)
    return max(characters, key=characters.__getitem__, default=0)


def in_reading_order(page: list[Line]) -> list[Line]:
    """Most programs draw in reading order. Mend a page that is drawn across two columns, or backwards."""
    running = [line for line in page if line.n_words >= _MIN_COLUMN_WORDS]
    if not running:
        return page
    middle = (min(line.left for line in running) + max(line.right for line in running)) / 2
    left = [line for line in running if line.right < middle]
    right = [line for line in running if line.left > middle]
    if min(len(left), len(right)) < _MIN_COLUMN_LINES:
        return page
    n_across = sum(a.right < middle < b.left and a.is_level_with(b) for a, b in pairwise(running))
    n_continued = sum(line.text[0].islower() for line in right)  # which the cells of a table seldom are
    is_across = n_across >= max(_MIN_COLUMN_LINES, len(right) / 2) and n_continued >= len(right) / 3
    is_backwards = running.index(right[-1]) < running.index(left[0]) and left[0].top < right[-1].top
    if not (is_across or is_backwards):
        return page

    # A line across both columns, such as a title, comes after all that is above it.
    spanning = [line.top for line in page if line.left < middle < line.right]

    def place(line: Line) -> tuple[int, bool]:
        return sum(top <= line.top for top in spanning), line.left >= middle

    return sorted(sorted(page, key=lambda line: line.left >= middle or line.right <= middle), key=place)


def without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """The pages without their numbers, and without what is repeated at their tops and bottoms.

    A head that changes with the chapter goes too, where it stands in the same place as repeated ones.
    """
    largest = 1.2 * body_height(pages)
    margins = [[line for line in _margin_lines(page) if line.height <= largest] for page in pages]
    n_pages_with = Counter(key for lines in margins for key in set(map(_likeness, lines)))

    def is_repeated(line: Line) -> bool:
        return n_pages_with[_likeness(line)] > 1 or bool(_PAGE_NUMBER.fullmatch(line.text))

    n_used = Counter(level for page in pages for level in set(map(_level, page)))
    n_repeated = Counter(level for lines in margins for level in set(map(_level, filter(is_repeated, lines))))

    def is_head(line: Line) -> bool:
        n_heads = n_repeated[_level(line)]
        return bool(_PAGE_NUMBER.fullmatch(line.text)) or n_heads >= max(2, n_used[_level(line)] / 2)

    heads = [set(filter(is_head, lines)) for lines in margins]
    return [[line for line in page if line not in gone] for page, gone in zip(pages, heads, strict=True)]


def without_lone_heads(page: list[Line], top: float, bottom: float) -> list[Line]:
    """A document of one page repeats nothing. Its head and foot are the small, loose words by these edges."""
    margin, largest = _MARGIN_SHARE * (bottom - top), 1.05 * body_height([page])
    heads = {
        line
        for line in _margin_lines(page)
        if (line.bottom < top + margin or line.top > bottom - margin)
        and line.height <= largest
        and not line.text.endswith(".")
    }
    return [line for line in page if line not in heads]


def _margin_lines(page: list[Line]) -> Iterator[Line]:
    """The lines of the first and last few rows, where a gap sets them off from the rest of the page."""
    rows: list[list[Line]] = []
    for line in sorted(page, key=lambda line: line.bottom):
        if rows and line.is_level_with(rows[-1][0]):
            rows[-1].append(line)
        else:
            rows.append([line])
    if len(rows) == 1:
        yield from (line for line in rows[0] if _PAGE_NUMBER.fullmatch(line.text))
    for inwards in (rows, rows[::-1]):
        for n_rows, (outer, inner) in enumerate(pairwise(inwards[: _MAX_HEAD_ROWS + 1]), 1):
            gap = max(inner[0].top - outer[0].bottom, outer[0].top - inner[0].bottom)
            if gap > _HEAD_GAP * outer[0].height:
                yield from (line for row in inwards[:n_rows] for line in row)
                break


def _level(line: Line) -> int:
    return round(line.bottom / 2)


def _likeness(line: Line) -> tuple[int, str]:
    return _level(line), re.sub(r"\d+", "0", line.text)
