"""Extractions as Parquet."""

import sys
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq

from kpipe.export.extractions import Extractions
from kpipe.export.to_jsonl import as_record

_MENTION = pa.struct({"start": pa.int64(), "end": pa.int64(), "type": pa.string()})
_KEYPHRASE = pa.struct({"text": pa.string(), "score": pa.float64(), "mentions": pa.list_(_MENTION)})
_SCHEMA = pa.schema({"id": pa.string(), "keyphrases": pa.list_(_KEYPHRASE)})
_GROUP_ROWS = 10_000


def write(extractions: Extractions) -> None:
    """Print a row for each document, with the same fields as in JSON Lines."""
    records = (as_record(document, keyphrases) for document, keyphrases in extractions)
    with pq.ParquetWriter(sys.stdout.buffer, _SCHEMA, compression="zstd") as file:
        while group := list(islice(records, _GROUP_ROWS)):
            file.write_table(pa.Table.from_pylist(group, _SCHEMA))
