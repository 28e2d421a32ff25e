"""Extractions as Parquet."""

import sys
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.export.extractions import Extractions
from kpipe.extraction.results import Results

_SCHEMA = pa.schema({"id": pa.string(), "keyphrases": Results().to_arrow().type})
_GROUP_ROWS = 10_000


def write(extractions: Extractions) -> None:
    """Print a row for each document, with the same fields as in JSON Lines."""
    rows = ((document.id, keyphrases) for document, keyphrases in extractions)
    with pq.ParquetWriter(sys.stdout.buffer, _SCHEMA, compression="zstd") as file:
        while group := list(islice(rows, _GROUP_ROWS)):
            ids, results = zip(*group, strict=True)
            file.write_table(pa.table([ids, Results(results).to_arrow()], schema=_SCHEMA))
