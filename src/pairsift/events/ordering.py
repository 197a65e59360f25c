"""Which event came directly before which."""

from collections.abc import Iterator
from itertools import pairwise

from pairsift.events.clauses import Event

_MAIN_FIRST = {"before", "until"}  # key phrases whose main clause happened first


def ordered_pairs(events: list[Event]) -> list[tuple[str, str]]:
    """The texts of each (earlier, later) pair among one passage's events, each pair once."""
    pairs = [(earlier.text, later.text) for earlier, later in _links(events) if earlier.text and later.text]
    return list(dict.fromkeys(pairs))


def _links(events: list[Event]) -> Iterator[tuple[Event, Event]]:
    """The paper's rules: "then" follows the event before it, and a temporal clause is linked to its main clause."""
    for first, second in pairwise(events):
        if second.key_phrase == "then":
            yield first, second
    by_head = {event.head: event for event in events}
    for event in events:
        main = by_head[event.parent]
        if event.is_temporal_clause and main is not event:
            is_main_first = event.key_phrase in _MAIN_FIRST or (event.key_phrase == "when" and main.is_gerund)
            yield (main, event) if is_main_first else (event, main)
