"""Cut and tidy reviewers' words, so that they can head a row."""

import functools
import re

from pairsift.features.words import words
from pairsift.scans.stories.quoting import ELLIPSIS

_CLAUSE_END = re.compile(rf"[.,;:!?](?:\s|$)|[。，、！？؟،।{ELLIPSIS}]|\s[-–—]\s")
_CONNECTIVES = r"(?:(?:and|but|so|now|then|also|just|still)\s+)*"
_VERB = r"(?:\w+ly |still |just |always )?(?:can|could|ke[ep]|won|do|did|never|crash|free)"
_SUBJECT_BEFORE_VERB = rf"(?:i|it|you|we|they)\s+(?={_VERB})"
_OPENING = re.compile(rf"(?i)^{_CONNECTIVES}(?:{_SUBJECT_BEFORE_VERB}|(?:the|this|my|your|a|an)\s+)?{_CONNECTIVES}")
_LOOSE_END = re.compile(r"(?i)(?<!log)(?<!sign)(?<!turn)\s+(?:on|to|for|with|of|the|a|and)$")
# They join a phrase together, or say that something is wrong without saying what.
_EMPTY_WORDS = frozenset(
    words(
        "a an the this that it its i me my you your we they is are was were be been am has have had do does did to of "
        "in on at for with from by as and or but so too very much many any all even just not no never t s can cannot "
        "cant could couldn won wont will would don dont doesn doesnt didn isn unable app application keep get got "
        "try let work fail broken poor bad terrible horrible awful wrong issue problem after when"
    )
)


@functools.lru_cache(maxsize=4096)
def topic_words(phrase: str) -> frozenset[str]:
    """The stems that say what a phrase is about."""
    return frozenset(words(phrase.lower())) - _EMPTY_WORDS


def clauses(text: str) -> list[str]:
    """The stretches between punctuation, in any script."""
    return [clause.strip() for clause in _CLAUSE_END.split(text) if clause.strip()] or [text]


def heading(phrase: str) -> str:
    """Without the words that open or join a clause but not a heading, and without shouting."""
    phrase = re.sub('["“”]', "", phrase.replace("’", "'")) or phrase
    bare = _LOOSE_END.sub("", _OPENING.sub("", phrase).strip(" .,;:!?")) or phrase
    return bare.lower() if bare.isupper() and " " in bare else bare
