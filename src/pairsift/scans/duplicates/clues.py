"""The terms by which reports are compared: words, fragments of titles, names from code and stack frames."""

import re
import unicodedata
from itertools import pairwise

from pairsift.features.words import words

_COMMON = (
    "a an the of to in on at by for with from as and or be is are was were been has have had do does it its this that "
    "these there we i you my our can will would should could if when which but so not no also s t"
)
_STOP_WORDS = frozenset(words(_COMMON))
_FRAME = re.compile(
    r'\bat (?:[\w$]+[./])*([\w$]+\.[\w$<>]+) ?\(|File "(?:[^"\n]*[/\\])?([^"/\\\n]+)", line \d+, in (\w+)'
)
_FRAME_LINE = re.compile(rf"(?:{_FRAME.pattern})(?:[^()\n]*\))?")
_TOKEN = re.compile(r"\w+(?:[.-]\w+)*")
_CODE_LIKE = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]_\w|[a-z]{2}[.-][a-z]{2}|[A-Z]-\d")
_CAMEL = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\ud7ff]+")
_WITHOUT_SPACES = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\ud7ff]")  # Thai to Burmese, Khmer, East Asian
STEM_LENGTH = 6  # letters that stand for a word of another script, in place of its stem
TOP_FRAMES = 10
FRAGMENT_LENGTH = 4
MOST_WORD_PAIRS = 300  # from the start of a report


def content_words(text: str) -> list[str]:
    """The stems of a text, less stop words."""
    if text.isascii():
        return [word for word in words(text) if word not in _STOP_WORDS]
    text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    latin = [word for word in words(_OTHER_SCRIPT.sub(" ", text)) if word not in _STOP_WORDS]
    return latin + [term for run in _OTHER_SCRIPT.findall(text) for term in _terms_of_other_script(run)]


def word_pairs(stems: list[str]) -> list[str]:
    """Each two content words that follow each other."""
    return [f"{first} {second}" for first, second in pairwise(stems[: MOST_WORD_PAIRS + 1])]


def fragments(title: str) -> list[str]:
    """Runs of four letters, which survive typing errors and names written as one word or two."""
    letters = re.sub(r"[\W_]+", "", title.lower())
    starts = range(len(letters) - FRAGMENT_LENGTH + 1)
    return [letters[start : start + FRAGMENT_LENGTH] for start in starts]


def names(text: str) -> list[str]:
    """Classes, functions, settings and files, whole and by their dotted parts. Stack frames are left to `frames`."""
    found: list[str] = []
    for token in _TOKEN.findall(_FRAME_LINE.sub(" ", text)):
        if _CODE_LIKE.search(token):
            camel_case_parts = [part for part in token.split(".") if _CAMEL.search(part)]
            found += dict.fromkeys([token, *camel_case_parts])  # each once
    return found


def frames(text: str) -> list[str]:
    """The first functions of a Java, .NET, JavaScript or Python stack trace."""
    found = [method or f"{python_file}:{function}" for method, python_file, function in _FRAME.findall(text)]
    distinct = list(dict.fromkeys(found))
    return distinct[:TOP_FRAMES]


def components(cell: str) -> list[str]:
    """The names in a report's `components`."""
    return [name for name in cell.lower().split("; ") if name]


def _terms_of_other_script(run: str) -> list[str]:
    if _WITHOUT_SPACES.match(run) and len(run) > 1:
        return [first + second for first, second in pairwise(run)]
    return [run.lower()[:STEM_LENGTH]]
