"""The parts of a review that are worth parsing, found without a parser."""

import re

# Each key phrase, and the one of Caspar's whose order it follows.
CASPAR_KEYS = {key: key for key in ("after", "before", "when", "while", "whenever", "until", "then")} | {
    "as soon as": "when",
    "every time": "whenever",
}
EXTENDED_KEYS = (
    CASPAR_KEYS
    | dict.fromkeys(("everytime", "each time", "any time", "anytime", "when ever", "once", "if", "upon"), "whenever")
    | {"whilst": "while", "till": "until"}
)
KEYS = {"caspar": CASPAR_KEYS, "extended": EXTENDED_KEYS}
LONGEST_SENTENCE = 600  # characters; a longer run without a full stop is cut at a space
LONGEST_EVENT = 28  # words

_ATTEMPT = (
    r"(?:try|tried|trying|attempt|click|tap|press|open|hit|select|enter|type|updated|installed|reinstalled|"
    r"downloaded|go to|went to|log|sign)(?:ed|ped|ged)?\b.*\b(?:and|but)"
)
_CUES = {
    "caspar": "|".join(CASPAR_KEYS),
    "extended": "|".join([*(key for key in EXTENDED_KEYS if key != "if"), "if (?:i|you|u|we)(?! could)", _ATTEMPT]),
}
_CUE = {rules: re.compile(rf"\b(?:{cues})\b", re.IGNORECASE) for rules, cues in _CUES.items()}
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
    return [piece for part in _SENTENCE_END.split(text) for piece in _PIECE.findall(" ".join(part.split()))]


def key_passages(text: str, rules: str) -> list[str]:
    """The sentences that may order two events. One that starts with "Then" comes with the sentence before it."""
    found = sentences(text)
    return [
        f"{found[index - 1]} {sentence}" if index and _CONTINUES.match(sentence) else sentence
        for index, sentence in enumerate(found)
        if _has_cue(sentence, rules)
    ]


def other_clauses(text: str, rules: str) -> list[str]:
    """The sentences that `key_passages` leaves out, cut at commas and conjunctions."""
    plain = [sentence for sentence in sentences(text) if not _has_cue(sentence, rules) and "?" not in sentence]
    clauses = [clause.strip(" .!,-") for sentence in plain for clause in _CLAUSE_END.split(sentence)]
    return [clause for clause in clauses if is_informative(clause)]


def is_informative(event: str) -> bool:
    """Whether an event says something by itself, and is short enough to be one event."""
    words = _WORD.findall(event.lower())
    return 2 <= len(words) <= LONGEST_EVENT and not all(map(_EMPTY_WORD.fullmatch, words))


def _has_cue(sentence: str, rules: str) -> bool:
    return bool(_CUE[rules].search(sentence) or _CONTINUES.match(sentence))
