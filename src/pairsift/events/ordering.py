"""Which event came directly before which."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pairsift.events.clauses import Event
from pairsift.events.passages import is_informative

_MAIN_FIRST = {"before", "until"}
_OPENERS = {"and", "but", "so", "because", "also", "that", "like", ".", "!", ";"}
_NOT_A_SEQUEL = {"or", "so", "because", "cause", "cuz", "coz", "as", "since", "although", "though", "which", "unless"}
_NOT_A_SEQUEL |= {"like", "also", "plus", "(", "please"}
_REMEDY = re.compile(r"install|re-?download|restart|reboot|cache|delet\w+ (?:it|the app)|updat|log\w* out", re.I)
_TRIED = re.compile(r"\btried (?:\w+ing|to (?:re|un))", re.I)
_PERSISTS = re.compile(r"\b(?:still|same|persists?|remains?|no (?:change|luck|use)|nothing|help\w*|fix\w*)\b", re.I)


def ordered_pairs(events: list[Event], rules: str) -> list[tuple[str, str]]:
    """The texts of each (earlier, later) pair of events."""
    links, usable = (_caspar_links, bool) if rules == "caspar" else (_extended_links, is_informative)
    pairs = dict.fromkeys((first.text, second.text) for first, second in links(events))
    return [pair for pair in pairs if all(map(usable, pair))]


def _caspar_links(events: list[Event]) -> Iterator[tuple[Event, Event]]:
    by_head = {event.head: event for event in events}
    yield from ((first, second) for first, second in pairwise(events) if second.key == "then")
    for event in events:
        main = by_head[event.parent]
        if event.key not in ("", "then") and main is not event:
            main_first = event.key in _MAIN_FIRST or (event.key == "when" and main.gerund)
            yield (main, event) if main_first else (event, main)


def _extended_links(events: list[Event]) -> Iterator[tuple[Event, Event]]:
    """Only neighbours are linked, since the parser's long arcs are unreliable in reviews."""
    trailing = False  # whether `first` belongs to a clause such as "... when I open it", which ends its story
    opening = events[0]  # the first of a chain such as "I open it and wait"
    for index, (first, second) in enumerate(pairwise(events)):
        if second.key in _MAIN_FIRST:
            earlier = [] if second.joint & _OPENERS else [first]
        elif second.key not in ("", "then"):
            earlier = []
            trailing = not second.joint & _OPENERS and (second.parent < second.head or index + 2 == len(events))
            if trailing and "even" not in second.joint and not first.text.endswith("no matter"):
                yield second, first
            if trailing and second.key == "when" and first.gerund:  # "I was reading when it closed"
                yield first, second
        elif second.joint & _NOT_A_SEQUEL or (not second.key and (trailing or second.joint & {".", "!"})):
            earlier = []
        else:
            earlier = [first, opening]
        yield from ((event, second) for event in earlier if not _failed_remedy(event, second))
        if second.has_subject or second.key not in ("", "then") or second.joint & _NOT_A_SEQUEL:
            opening = second
        trailing &= second.key not in ("", "then") or not second.has_subject


def _failed_remedy(first: Event, second: Event) -> bool:
    """In "I reinstalled it and it still crashes" or "even after I pay, ...", the problem came first."""
    in_vain = _PERSISTS.search(second.text) or (not first.key and _TRIED.search(first.text))
    return "even" in first.joint or bool(in_vain and _REMEDY.search(first.text))
