"""Cut a parsed passage into events (Guo and Singh, ICSE 2020): each is a verb's subtree, less other events."""

import re
from dataclasses import dataclass

from pairsift.events.parsing import Token
from pairsift.events.passages import KEYS

_SUBJECTS = {"nsubj", "nsubjpass", "expl", "csubj"}
_DETERMINERS = {"the", "a", "an", "this", "my", "last", "latest", "recent", "new", "every", "update"}
_LEADING = {"and", "but", "or", "so", "because", "cause", "cuz", "coz", "as", "since", "although", "though", "yet"}
_LEADING |= {"also", "plus", "however", "then", "which", "like", "that", "unless", "except"}
_TRAILING = {"and", "but", "or", "so", "because", "even", "only", "just", "especially", "then", "which", "like"}
_TRAILING |= {"cause", "nor", "almost", "nearly", "sometimes"}
_TAKES_A_CLAUSE = re.compile(
    r"say|said|tell|told|show|stat|claim|think|thought|know|seem|look|mak|made|let|notic|reali[sz]|find|found|see|"
    r"messag|error|mean|ask|wish|hope|feel|sure|believ"
)
_OPENS_A_CLAUSE = {"that", "what", "where", "why", "how", "which", "who", "like", "whether", "if", '"', "“"}
_ASIDE = re.compile(r"(?:please|pls|plz|kindly|[.!?;()…]+) ?", re.IGNORECASE)


@dataclass(frozen=True)
class Event:
    text: str  # empty for a question or a single word, which still stands between its neighbours
    head: int
    parent: int  # the head of the event that governs this one
    key: str  # the key phrase that introduces it
    joint: frozenset[str]  # the words and marks between it and the event before
    has_subject: bool
    gerund: bool


def find_events(tokens: list[Token], rules: str) -> list[Event]:
    """The events of one parse, in reading order."""
    return _Tree(tokens, rules).events()


class _Tree:
    def __init__(self, tokens: list[Token], rules: str) -> None:
        self.tokens, self.extended = tokens, rules == "extended"
        self.words = [token.word for token in tokens]
        self.children: list[list[int]] = [[] for _ in tokens]
        for index, token in enumerate(tokens):
            if token.head != index:
                self.children[token.head].append(index)
        self.keys, self.key_tokens = self._find_keys(KEYS[rules])
        self.heads = {index for index in range(len(tokens)) if index in self.keys or self._heads_event(index)}

    def events(self) -> list[Event]:
        owners = [None if index in self.key_tokens else self._owner(index) for index in range(len(self.tokens))]
        questions = {owner for owner, word in zip(owners, self.words, strict=True) if "?" in word}
        events, previous_end = [], 0
        for head in sorted(self.heads):
            span = self._trimmed(self._span(head, owners))
            start, end = (span[0], span[-1] + 1) if span else (head, head + 1)
            events.append(
                Event(
                    text="" if head in questions else self._text(span),
                    head=head,
                    parent=self._owner(self.tokens[head].head),
                    key=self.keys.get(head, ""),
                    joint=frozenset(self.words[previous_end:start]),
                    has_subject=self._child(head, _SUBJECTS) is not None,
                    gerund=self.tokens[head].tag == "VBG",
                )
            )
            previous_end = end
        return events

    def _is_verb(self, index: int) -> bool:
        return self.tokens[index].tag.startswith(("VB", "MD"))

    def _child(self, index: int, deps: set[str]) -> int | None:
        return next((child for child in self.children[index] if self.tokens[child].dep in deps), None)

    def _find_keys(self, phrases: dict[str, str]) -> tuple[dict[int, str], set[int]]:
        """The key phrase of each verb that has one, and the tokens of those phrases."""
        keys: dict[int, str] = {}
        covered: set[int] = set()
        for start in range(len(self.words)):
            for end in range(start + 1, min(start + 4, len(self.words))):
                key = phrases.get(" ".join(self.words[start:end]))
                if key and (verb := self._introduced(end)) is not None:
                    keys[verb] = key
                    covered.update(range(start, end))
        return keys, covered

    def _introduced(self, after: int) -> int | None:
        """The verb whose clause follows a key phrase that ends just before `after`."""
        if self.words[after] in ("i", "you", "u", "we") and self.tokens[after].dep in _SUBJECTS:
            verb = self.tokens[after].head  # the parser often takes "everytime" for a noun or a verb
        else:
            verb = self._child(after - 1, {"pcomp", "relcl"}) or self.tokens[after - 1].head
        subject = self._child(verb, _SUBJECTS)
        # In "after the update it crashes", the key phrase introduces a noun.
        of_a_noun = self.words[after] in _DETERMINERS and subject is not None and self.tokens[after].head != subject
        return verb if verb >= after and self._is_verb(verb) and not of_a_noun else None

    def _heads_event(self, index: int) -> bool:
        token = self.tokens[index]
        if token.dep == "ROOT" or not self._is_verb(index):
            return token.dep == "ROOT"
        subject = self._child(index, _SUBJECTS)
        if subject is None:
            return token.dep == "conj" and not (self.extended and self._completes_its_head(index))
        if token.dep in ("conj", "advcl", "parataxis") or (token.dep == "ccomp" and index < token.head):
            return True
        return self.extended and self._runs_on(index, subject)

    def _completes_its_head(self, index: int) -> bool:
        """As in "can't open it or send", "try and send" and "close and reopen it": neither half stands alone."""
        head = self.tokens[index].head
        return self._child(head, {"neg"}) is not None or index - head <= 2 or self.words[index - 1] == "or"

    def _runs_on(self, index: int, subject: int) -> bool:
        """Reviewers leave out full stops, and the parser then hangs the next clause under the last one."""
        token, before = self.tokens[index], self.words[subject - 1]
        if before != "," and (before in _OPENS_A_CLAUSE or _TAKES_A_CLAUSE.match(self.words[token.head])):
            return False
        finite = token.tag in ("VBZ", "VBP", "VBD") or self._child(index, {"aux", "auxpass"}) is not None
        return finite and (token.dep in ("ccomp", "dep") or self.words[subject] == "it")

    def _owner(self, index: int) -> int:
        while index not in self.heads:
            index = self.tokens[index].head
        return index

    def _span(self, head: int, owners: list[int | None]) -> list[int]:
        if not self.extended:
            return [index for index, owner in enumerate(owners) if owner == head]
        start = end = head  # only the unbroken run: far-off tokens are mostly the parser's mistakes
        while start > 0 and owners[start - 1] == head and not _ASIDE.fullmatch(self.tokens[start - 1].text):
            start -= 1
        while end + 1 < len(owners) and owners[end + 1] == head and not _ASIDE.fullmatch(self.tokens[end + 1].text):
            end += 1
        return list(range(start, end + 1))

    def _trimmed(self, span: list[int]) -> list[int]:
        worded = [index for index in span if re.search(r"[\w%]", self.words[index])]
        first = next((index for index in worded if not self._only_joins(index)), len(self.words))
        last = next((index for index in reversed(worded) if self.words[index] not in _TRAILING), -1)
        return [index for index in span if first <= index <= last]

    def _only_joins(self, index: int) -> bool:
        return self.words[index] in _LEADING and not (
            self.words[index] == "that" and self.tokens[index].dep in _SUBJECTS
        )

    def _text(self, span: list[int]) -> str:
        return "".join(self.tokens[index].text for index in span).strip() if len(span) > 1 else ""
