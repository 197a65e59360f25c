"""Software text as a sentence encoder reads it best: words, without the stack frames, stamps and signs between them."""

import re

MAX_TOKENS = 80  # of a title and its body together
OPENING_CHARACTERS = 1500  # enough to leave that many
_NOISE = re.compile(
    r"^[ \t]*at \S+ ?\(.*"  # a stack frame
    r"|https?://\S+"
    r"|\b(?:[a-z]{2,}\.){2,}(?=[A-Z])"  # the package before a class
    r"|(?<![\w.-])/?(?:[\w.-]+/){2,}"  # the folders before a file
    r"|\b0x\w+|\b(?=[a-f]*\d)[\da-f]{7,}\b"  # an address or a hash
    r"|\d+(?:[-:/,]\d+){2,}|\d{5,}",  # a date, a time or a long number
    re.MULTILINE,
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SIGNS = re.compile(r"[\"#$%()*/:;<=>@\[\\\]^_`{|}~-]+|\.(?=[A-Za-z.])|(?<!\w)'|'(?!\w)")


def prose(text: str) -> str:
    """The opening of a text on one line, with names such as `BlockScanner.run` as separate words."""
    without_noise = _NOISE.sub(" ", text[:OPENING_CHARACTERS])
    return " ".join(_SIGNS.sub(" ", _WORD_BREAK.sub(" ", without_noise)).split())
