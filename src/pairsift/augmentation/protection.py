"""What a guarded augmenter never changes, and the split of a text into words around it."""

import re
from dataclasses import dataclass

_NEGATIONS = """no not never none nor neither nothing nobody nowhere without hardly barely unable cannot cant wont dont
doesnt didnt isnt arent wasnt werent hasnt havent hadnt couldnt wouldnt shouldnt aint"""
MODALS = "shall should must may might can could will would ought"
_LIMITS = """all any each every only always more less fewer least most maximum minimum than exactly above below within
before after until unless except"""
_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion dozen
half once twice first third fourth fifth sixth seventh eighth ninth tenth"""
_UNITS = """millisecond second minute hour day week month year bit byte kilobyte megabyte gigabyte terabyte pixel meter
metre kilometer kilometre centimeter centimetre millimeter millimetre mile foot inch gram kilogram pound degree volt
watt knot dollar euro cent"""
_ABBREVIATIONS = "ms sec secs min mins hr hrs kb mb gb tb km cm mm kg px hz fps mph feet inches percent per"
_WORDS = frozenset(
    f"{_NEGATIONS} {MODALS} {_LIMITS} {_NUMBERS} {_UNITS} {_ABBREVIATIONS}".split()
    + [f"{unit}s" for unit in _UNITS.split()]
)
# Every repeat is bounded or starts at a line or a delimiter, so that a long log takes linear time.
_VERBATIM = re.compile(
    r"""
    (?s:```.*?(?:```|\Z)) | (?s:\{(code|noformat)[^}\n]{0,80}\}.*?(?:\{\1\}|\Z))
    | (?s:<(code|pre)\b.*?(?:</\2>|\Z)) | `[^`\n]+` | </?[A-Za-z][^<>\n]{0,200}>
    | ^(?:\ {4}|\t|>>>\ |\$\ )[^\n]* | ^[^\n]*(?:[{}]|[)\]];|=[^\n=]{0,200};)[ \t\r]*$
    | \bat\ [\w$.<>]+\([^()\n]*\) | (?<![\w.])[\w.]+\((?!s\))[^()\n]{0,200}\)
    | (?<![\w.])[\w.]+\ (?:[-+*/:<>!=]?=|->|=>)\ [\w.]+
    | (?<!\w)(?:"[^"\n]{1,80}"|“[^”\n]{1,80}”|'[^'\n]{1,40}')(?!\w)
    """,
    re.VERBOSE | re.MULTILINE,
)
_CHUNK = re.compile(r"\S+")
_PLAIN = re.compile(r"[A-Za-z][a-z]*(?:['’](?:s|m|re|ve))?")
_OPENING, _CLOSING = "([\"'“‘", ")]\"'”’.,;:!?…"


@dataclass(frozen=True)
class Word:
    """A word, or a whole stretch of code, at its place in a text."""

    text: str
    start: int
    protected: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def split_words(text: str) -> list[Word]:
    """A text's words in order. What lies between them is only white space and punctuation."""
    words: list[Word] = []
    done = 0
    for verbatim in _VERBATIM.finditer(text):
        _add_prose(words, text, done, verbatim.start())
        words.append(Word(verbatim[0], verbatim.start(), protected=True))
        done = verbatim.end()
    _add_prose(words, text, done, len(text))
    return words


def protected_parts(text: str) -> list[str]:
    """The identifiers, code, addresses, names, numbers, units, limits, negations and modal verbs of a text."""
    parts = (word.text for word in split_words(text) if word.protected)
    return [part.lower() if part.lower() in _WORDS else part for part in parts]


def _add_prose(words: list[Word], text: str, start: int, end: int) -> None:
    for chunk in _CHUNK.finditer(text, start, end):
        opened = chunk[0].lstrip(_OPENING)
        if not (core := opened.rstrip(_CLOSING)):
            continue
        place = chunk.end() - len(opened)
        gap = text[words[-1].end : place] if words else "\n"
        is_name = core[0].isupper() and not re.match(r"I\b", core) and not re.search(r"[.!?:\n]", gap)
        is_unit = gap == " " and words[-1].text[-1].isdigit() and not words[-1].text[0].isalpha()
        touches_code = not gap or place + len(core) == end < len(text)
        protected = touches_code or is_name or is_unit or core.lower() in _WORDS or not _PLAIN.fullmatch(core)
        words.append(Word(core, place, protected))
