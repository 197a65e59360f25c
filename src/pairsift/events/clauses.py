"""Cut a parsed passage into events (Guo and Singh, ICSE 2020): each is a verb's subtree, less other events."""

import re
from dataclasses import dataclass

from pairsift.events.parsing import Token
from pairsift.events.passages import KEY_PHRASES

_SUBJECTS = {"nsubj", "nsubjpass", "expl", "csubj"}
_PERSONS = {"i", "you", "u", "we"}
_LONGEST_KEY_PHRASE = 3  # words
_DETERMINERS = {"the", "a", "an", "this", "my", "last", "latest", "recent", "new", "every", "update"}
# Words that join clauses, and are trimmed from the start or the end of an event.
_LEADING = {"and", "but", "or", "so", "because", "cause", "cuz", "coz", "as", "since", "although", "though", "yet"}
_LEADING |= {"also", "plus", "however", "then", "which", "like", "that", "unless", "except"}
_TRAILING = {"and", "but", "or", "so", "because", "even", "only", "just", "especially", "then", "which", "like"}
_TRAILING |= {"cause", "nor", "almost", "nearly", "sometimes"}


@dataclass(frozen=True)
class Event:
    """A clause of a passage. Positions count the passage's tokens."""

    text: str  # empty for a question or a single word
    head: int  # the position of its verb
    parent: int  # the head of the event that governs this one
    key_phrase: str  # that introduces it, if one does
    is_gerund: bool

    @property
    def is_temporal_clause(self) -> bool:
        """Whether it says when another event happened, as "after I log in" does."""
        return self.key_phrase not in ("", "then")


def find_events(tokens: list[Token]) -> list[Event]:
    """The events of one parse, in reading order."""
    return _DependencyTree(tokens).events()


class _DependencyTree:
    """A parse, in which a token is known by its position."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.words = [token.word for token in tokens]
        self.children: list[list[int]] = [[] for _ in tokens]
        for index, token in enumerate(tokens):
            if token.head != index:
                self.children[token.head].append(index)
        self.key_phrase_of, self.key_phrase_tokens = self._find_key_phrases()
        self.heads = {index for index in range(len(tokens)) if index in self.key_phrase_of or self._heads_event(index)}

    def events(self) -> list[Event]:
        owners = [None if index in self.key_phrase_tokens else self._owner(index) for index in range(len(self.tokens))]
        questions = {owner for owner, word in zip(owners, self.words, strict=True) if "?" in word}
        events = []
        for head in sorted(self.heads):
            span = self._trimmed([index for index, owner in enumerate(owners) if owner == head])
            event = Event(
                text="" if head in questions else self._text(span),
                head=head,
                parent=self._owner(self.tokens[head].head),
                key_phrase=self.key_phrase_of.get(head, ""),
                is_gerund=self.tokens[head].tag == "VBG",
            )
            events.append(event)
        return events

    def _is_verb(self, index: int) -> bool:
        return self.tokens[index].tag.startswith(("VB", "MD"))

    def _child(self, index: int, relations: set[str]) -> int | None:
        """The first token that depends on this one in one of the `relations`."""
        return next((child for child in self.children[index] if self.tokens[child].dep in relations), None)

    def _find_key_phrases(self) -> tuple[dict[int, str], set[int]]:
        """The key phrase of each verb that has one, and the tokens of those phrases."""
        phrase_of_verb: dict[int, str] = {}
        phrase_tokens: set[int] = set()
        for start in range(len(self.words)):
            last_end = min(start + _LONGEST_KEY_PHRASE, len(self.words) - 1)  # a word must follow the phrase
            for end in range(start + 1, last_end + 1):
                phrase = KEY_PHRASES.get(" ".join(self.words[start:end]))
                if phrase and (verb := self._introduced_verb(end)) is not None:
                    phrase_of_verb[verb] = phrase
                    phrase_tokens.update(range(start, end))
        return phrase_of_verb, phrase_tokens

    def _introduced_verb(self, start: int) -> int | None:
        """The verb of the clause that begins at `start`, just after a key phrase."""
        first_token, key_word = self.tokens[start], start - 1
        if first_token.word in _PERSONS and first_token.dep in _SUBJECTS:
            verb = first_token.head  # the parser often takes "everytime" for a noun or a verb
        else:
            verb = self._child(key_word, {"pcomp", "relcl"}) or self.tokens[key_word].head
        if verb < start or not self._is_verb(verb):
            return None
        subject = self._child(verb, _SUBJECTS)
        # In "after the update it crashes", the key phrase introduces a noun.
        introduces_a_noun = first_token.word in _DETERMINERS and subject is not None and first_token.head != subject
        return None if introduces_a_noun else verb

    def _heads_event(self, index: int) -> bool:
        token = self.tokens[index]
        if token.dep == "ROOT":
            return True
        if not self._is_verb(index):
            return False
        if self._child(index, _SUBJECTS) is None:
            return token.dep == "conj"
        is_fronted_complement = token.dep == "ccomp" and index < token.head
        return token.dep in ("conj", "advcl", "parataxis") or is_fronted_complement

    def _owner(self, index: int) -> int:
        """The head of the event that a token belongs to."""
        while index not in self.heads:
            index = self.tokens[index].head
        return index

    def _trimmed(self, span: list[int]) -> list[int]:
        """Without the punctuation and the joining words at either end."""
        words = [index for index in span if re.search(r"[\w%]", self.words[index])]
        possible_starts = [index for index in words if not self._only_joins(index)]
        possible_ends = [index for index in words if self.words[index] not in _TRAILING]
        if not possible_starts or not possible_ends:
            return []
        return [index for index in span if possible_starts[0] <= index <= possible_ends[-1]]

    def _only_joins(self, index: int) -> bool:
        is_pronoun = self.words[index] == "that" and self.tokens[index].dep in _SUBJECTS
        return self.words[index] in _LEADING and not is_pronoun

    def _text(self, span: list[int]) -> str:
        return "".join(self.tokens[index].text for index in span).strip() if len(span) > 1 else ""
