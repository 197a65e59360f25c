"""The parts of a review that are worth parsing, found without a parser."""

import re

# Each key phrase, and the one whose order it follows.
KEY_PHRASES = {
    "after": "after",
    "before": "before",
    "when": "when",
    "while": "while",
    "whenever": "whenever",
    "until": "until",
    "then": "then",
    "as soon as": "when",
    "every time": "whenever",
}
LONGEST_SENTENCE = 600  # characters; a longer run without a full stop is cut at a space
LONGEST_EVENT = 28  # words

_KEY_PHRASE = re.compile(rf"\b(?:{'|'.join(KEY_PHRASES)})\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[a-z][.!?])(?=[A-Z])|[\r\n。！？（）]+")
_PIECE = re.compile(rf"\S.{{0,{LONGEST_SENTENCE}}}(?!\S)")
_CONTINUES = re.compile(r"(?:(?:and|but) )?(?:then|after that)\b", re.IGNORECASE)
_CLAUSE_END = re.compile(
    r"[,;:()]\s|\s[-–—]\s|\.\.+|\b(?:but|because|please|pls|plz|(?:and|so)(?= (?:i|it|now)\b))\b", re.I
)
_WORD = re.compile(r"[^\W_]+")
# Words that leave a reader asking "do what?".
_EMPTY_WORD = re.compile(
    "i|you|u|we|they|it|s|m|ve|d|ll|t|am|is|are|was|were|be|been|have|has|had|(?:do|does|did|can|could|wo|would)n?t?|"
    "doing|done|cannot|will|not|no|to|so|this|that|them|the|an?|and|just|now|even|also|still|again|tr(?:y|ies|ied|ying)|"
    "attempt|want|wanted|need|go|get|got|let|me|how|many|several|multiple|times?|everything|something|all|of|for|on|"
    "in|says?|said|saying|shows|showing|telling|asking|keeps?|same|thing"
)


def sentences(text: str) -> list[str]:
    """A review's sentences, with single spaces."""
    found = []
    for sentence in _SENTENCE_END.split(text):
        single_spaced = " ".join(sentence.split())
        found += _PIECE.findall(single_spaced)
    return found


def key_passages(text: str) -> list[str]:
    """The sentences that may order two events. One that starts with "Then" comes with the sentence before it."""
    passages = []
    previous = ""
    for sentence in sentences(text):
        if previous and _CONTINUES.match(sentence):
            passages.append(f"{previous} {sentence}")
        elif _KEY_PHRASE.search(sentence):
            passages.append(sentence)
        previous = sentence
    return passages


def other_clauses(text: str) -> list[str]:
    """The sentences that `key_passages` leaves out, cut at commas and conjunctions."""
    plain = [sentence for sentence in sentences(text) if not _KEY_PHRASE.search(sentence) and "?" not in sentence]
    clauses = [clause.strip(" .!,-") for sentence in plain for clause in _CLAUSE_END.split(sentence)]
    return [clause for clause in clauses if is_informative(clause)]


def is_informative(event: str) -> bool:
    """Whether an event says something by itself, and is short enough to be one event."""
    words = _WORD.findall(event.lower())
    says_nothing = all(_EMPTY_WORD.fullmatch(word) for word in words)
    return 2 <= len(words) <= LONGEST_EVENT and not says_nothing
