"""The cache's size limit, and sizes as people write them."""

import os
import re
from pathlib import Path

from pairsift.core.errors import PairsiftError
from pairsift.storage.files import replacing
from pairsift.storage.locations import resources_dir

DEFAULT_LIMIT = 10_000_000_000
VARIABLE = "PAIRSIFT_CACHE_LIMIT"
_PREFIXES = ("", "k", "m", "g", "t")
# The unit is required, since whoever writes 20 does not mean bytes.
_SIZE = re.compile(r"0|(?P<number>\d+(?:\.\d+)?) ?(?:(?P<prefix>[kmgt])(?P<binary>i)?b?|b)", re.IGNORECASE)


def size_limit() -> int:
    """In bytes: what the environment says, or else what was saved, or else the default."""
    if given := os.environ.get(VARIABLE):
        return parse_size(given, VARIABLE)
    if _saved_limit().is_file():
        return parse_size(_saved_limit().read_text(encoding="utf-8"), str(_saved_limit()))
    return DEFAULT_LIMIT


def save_limit(limit: int) -> None:
    """Keep a limit, in bytes, for every later run."""
    with replacing(_saved_limit()) as draft:
        draft.write_text(f"{limit}B\n", encoding="utf-8")


def parse_size(text: str, source: str) -> int:
    """The bytes in a size such as `20GB`. An error names the `source` of the text."""
    size = _SIZE.fullmatch(text.strip())
    if not size:
        raise PairsiftError(f"{source} must be a size with a unit, such as 20GB or 500MB, and is {text.strip()!r}.")
    base = 1024 if size["binary"] else 1000
    power = _PREFIXES.index((size["prefix"] or "").lower())
    return round(float(size["number"] or 0) * base**power)


def format_size(size: float) -> str:
    """A number of bytes, such as `91 MB` or `1.3 GB`."""
    if size >= 1e9:
        return f"{size / 1e9:,.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def _saved_limit() -> Path:
    return resources_dir() / "cache-limit.txt"
