"""Cut a parsed passage into events, and say which came directly before which (Guo and Singh, ICSE 2020)."""

from dataclasses import dataclass
from itertools import pairwise

from pairsift.events.parsing import Token
from pairsift.events.passages import KEYS

_SUBJECTS = {"nsubj", "nsubjpass", "expl", "csubj"}
_EDGE_WORDS = {"and", "but", "or", "so", "also", "because", "yet", "plus", "however", "even", "only", "just"}
_MAIN_FIRST = {"before", "until"}


@dataclass
class Event:
    head: int
    tokens: list[int]
    key: str = ""  # the key phrase that introduces it
    text: str = ""


class Passage:
    """The events of one parse, in reading order."""

    def __init__(self, tokens: list[Token], rules: str) -> None:
        self.tokens, self.extended = tokens, rules == "extended"
        self.words = [token.word for token in tokens]
        self.children: list[list[int]] = [[] for _ in tokens]
        for index, token in enumerate(tokens):
            if token.head != index:
                self.children[token.head].append(index)
        self.keys, self.key_tokens = self._find_keys(KEYS[rules])
        self.heads = {index for index in range(len(tokens)) if index in self.keys or self._heads_event(index)}
        owned: dict[int, Event] = {}
        for index in range(len(tokens)):
            if index not in self.key_tokens:
                head = self._owner(index)
                owned.setdefault(head, Event(head, [], self.keys.get(head, ""))).tokens.append(index)
        for event in owned.values():
            event.text = self._text(event)
        self.events = sorted(owned.values(), key=lambda event: event.head)

    def ordered_pairs(self) -> list[tuple[str, str]]:
        """The texts of each (earlier, later) pair of events."""
        pairs = []
        by_head = {event.head: event for event in self.events}
        for event in self.events:
            main = by_head.get(self._owner(self.tokens[event.head].head))
            if event.key in ("", "then") or main is None or main is event:
                continue
            gerund = event.key == "when" and self.tokens[main.head].tag == "VBG" and not self.extended
            first, second = (main, event) if event.key in _MAIN_FIRST or gerund else (event, main)
            pairs.append((first, second))
        for first, second in pairwise(self.events):
            if second.key == "then" or (self.extended and not second.key and first.key not in _MAIN_FIRST):
                pairs.append((first, second))
        return list(dict.fromkeys((first.text, second.text) for first, second in pairs if first.text and second.text))

    def _is_verb(self, index: int) -> bool:
        return self.tokens[index].tag.startswith("VB")

    def _child(self, index: int, deps: set[str]) -> int | None:
        return next((child for child in self.children[index] if self.tokens[child].dep in deps), None)

    def _find_keys(self, phrases: dict[str, str]) -> tuple[dict[int, str], set[int]]:
        keys, covered = {}, set()
        for start in range(len(self.words)):
            for end in (start + 3, start + 2, start + 1):
                key = phrases.get(" ".join(self.words[start:end]))
                if key and start not in covered and (verb := self._introduced(start, end)) is not None:
                    keys[verb] = key
                    covered.update(range(start, end))
        return keys, covered

    def _introduced(self, start: int, end: int) -> int | None:
        if end >= len(self.tokens):
            return None
        last = self.tokens[end - 1]
        verb = self._child(end - 1, {"pcomp", "relcl"}) or last.head
        return verb if verb >= end and self._is_verb(verb) else None

    def _heads_event(self, index: int) -> bool:
        token = self.tokens[index]
        if token.dep == "ROOT":
            return True
        if not self._is_verb(index):
            return False
        has_subject = self._child(index, _SUBJECTS) is not None
        if token.dep == "conj":
            return has_subject or self._child(token.head, {"neg"}) is None
        return has_subject and (token.dep in ("advcl", "parataxis") or (token.dep == "ccomp" and index < token.head))

    def _owner(self, index: int) -> int:
        while index not in self.heads:
            index = self.tokens[index].head
        return index

    def _text(self, event: Event) -> str:
        inner = [i for i in event.tokens if any(map(str.isalnum, self.words[i])) and self.words[i] not in _EDGE_WORDS]
        if len(inner) < 2 or any("?" in self.words[index] for index in event.tokens):
            return ""
        return "".join(self.tokens[index].text for index in event.tokens if inner[0] <= index <= inner[-1]).strip()
