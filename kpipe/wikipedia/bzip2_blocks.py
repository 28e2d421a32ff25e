"""Reading a bzip2 file from any place in it.

Such a file is a row of blocks, each of at most 900 kB of text, with its own checksum. A block needs no
other to be decompressed. It begins with a 48-bit mark, at any bit of a byte.
"""

import bz2
from collections.abc import Callable, Iterator
from itertools import pairwise

ReadRange = Callable[[int, int], bytes]  # a file's bytes from `start` to `stop`

_BLOCK_MARK = 0x314159265359
_END_MARK = 0x177245385090  # of a stream. A file may hold several
_MARK_BITS, _CHECKSUM_BITS = 48, 32
_STEP_BYTES = 1 << 18
_MAX_BLOCK_BYTES = 1 << 21


class DamagedError(Exception):
    """The file is damaged, or is no bzip2 file."""


def read_blocks(read: ReadRange, start: int, stop: int, size: int) -> Iterator[tuple[int, bytes]]:
    """Each block from `start` to the end of the file: the byte at which it begins, and its content.

    Args:
        read: Gets the file's bytes.
        start: Any place in the file.
        stop: How far to read at once. The rest is read in small steps, and only as blocks are taken.
        size: The file's length.

    Raises:
        DamagedError: A block is missing or does not match its checksum.
    """
    data = b""
    while start + len(data) < size:
        end_of_data = start + len(data)
        data += read(end_of_data, min(max(stop, end_of_data) + _STEP_BYTES, size))
        block_starts = _find_marks(data, _BLOCK_MARK)
        marks = sorted(block_starts | _find_marks(data, _END_MARK))
        for first_bit, stop_bit in pairwise(marks):
            if first_bit in block_starts:
                yield start + first_bit // 8, _decompress(data, first_bit, stop_bit)
        n_used = marks[-1] // 8 if marks else 0
        start, data = start + n_used, data[n_used:]
        if len(data) > _MAX_BLOCK_BYTES:
            raise DamagedError("it holds no bzip2 block where one is due")


def _find_marks(data: bytes, mark: int) -> set[int]:
    """The bits at which `mark` begins. Wherever in a byte that is, it fills the next five bytes."""
    found = set()
    for shift in range(8):
        whole_bytes = (mark << (8 - shift)).to_bytes(7)[1:6]
        place = 0
        while (place := data.find(whole_bytes, place + 1)) > 0:
            bit = 8 * (place - 1) + shift
            if bit + _MARK_BITS <= 8 * len(data) and _bits(data, bit, bit + _MARK_BITS) == mark:
                found.add(bit)
    return found


def _bits(data: bytes, first: int, stop: int) -> int:
    in_whole_bytes = int.from_bytes(data[first // 8 : (stop + 7) // 8])
    return (in_whole_bytes >> (-stop % 8)) & ((1 << (stop - first)) - 1)


def _decompress(data: bytes, first: int, stop: int) -> bytes:
    """Make a stream of the one block. Its checksum, which follows its mark, is then the stream's too."""
    checksum = _bits(data, first + _MARK_BITS, first + _MARK_BITS + _CHECKSUM_BITS)
    stream = (_bits(data, first, stop) << _MARK_BITS | _END_MARK) << _CHECKSUM_BITS | checksum
    n_bits = stop - first + _MARK_BITS + _CHECKSUM_BITS
    padding = -n_bits % 8
    try:
        return bz2.decompress(b"BZh9" + (stream << padding).to_bytes((n_bits + padding) // 8))
    except (OSError, ValueError) as error:
        raise DamagedError("a block does not match its checksum") from error
