"""Which of a method's candidates become variants."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from pairsift.augmentation.options import AugmenterOptions
from pairsift.augmentation.protection import protected_parts


@dataclass(frozen=True)
class Dropped:
    """A candidate that its method has already refused."""

    reason: str


def screen(text: str, candidates: Iterable[str | Dropped], options: AugmenterOptions) -> tuple[list[str], Counter[str]]:
    """The first candidates that pass, and the reasons for which others were dropped on the way."""
    kept: list[str] = []
    dropped: Counter[str] = Counter()
    seen = set()
    for candidate in candidates:
        if isinstance(candidate, Dropped):
            dropped[candidate.reason] += 1
        elif not candidate.strip():
            dropped["empty"] += 1
        elif options.guarded and (reason := fault(text, candidate)):
            dropped[reason] += 1
        elif options.guarded and _wording(candidate) in seen:
            dropped["repeated"] += 1
        else:
            kept.append(candidate)
            seen.add(_wording(candidate))
            if len(kept) == options.variants_wanted():
                break
    return kept, dropped


def fault(text: str, candidate: str) -> str | None:
    """Why a candidate cannot stand for a text, as far as its letters show."""
    if _wording(candidate) == _wording(text):
        return "unchanged"
    return "protected" if protected_parts(candidate) != protected_parts(text) else None


def _wording(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
