"""The store's own records: JSON files, with times in UTC."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any


def now() -> str:
    return datetime.now(UTC).replace(tzinfo=None).isoformat(timespec="microseconds")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
