"""Two texts with the words that differ between them marked."""

import re
from difflib import SequenceMatcher

from pairsift.core.masking import PLACEHOLDER
from pairsift.features.statement import LONGEST
from pairsift.features.vocabulary import FILLERS, requirement_stem

EDITED_FROM = 0.7  # the likeness from which one text reads as an edit of the other
Marked = list[tuple[str, bool]]
_TOKEN = re.compile(rf"\s*(?:{PLACEHOLDER.pattern}|\w+(?:[.,:]\d+)*|\S)")


def word_diff(a: str, b: str, only_edits: bool = False) -> tuple[Marked, Marked]:
    """Each text in pieces, with whether a piece differs.

    Between unlike texts, only words of their own are marked, or with `only_edits` none.
    """
    tokens_a, tokens_b = _tokens(a), _tokens(b)
    stems_a, stems_b = _stems(tokens_a), _stems(tokens_b)
    matcher = SequenceMatcher(None, stems_a, stems_b, autojunk=False)
    if matcher.ratio() >= EDITED_FROM:
        blocks = matcher.get_matching_blocks()
        same_a = {block.a + step for block in blocks for step in range(block.size)}
        same_b = {block.b + step for block in blocks for step in range(block.size)}
    elif only_edits:
        return [(a, False)], [(b, False)]
    else:
        same_a, same_b = _unremarkable(stems_a, stems_b), _unremarkable(stems_b, stems_a)
    return _runs(tokens_a, same_a) + _rest(a, tokens_a), _runs(tokens_b, same_b) + _rest(b, tokens_b)


def _tokens(text: str) -> list[str]:
    """Words and signs, each with the space before it. Comparing more than the opening would take too long."""
    tokens = _TOKEN.findall(text[:LONGEST])
    return tokens if len(text) <= LONGEST else tokens[:-1]  # the last may be half a word


def _rest(text: str, tokens: list[str]) -> Marked:
    """What follows the tokens that were compared."""
    rest = text[sum(map(len, tokens)) :]
    return [(rest, False)] if rest.strip() else []


def _stems(tokens: list[str]) -> list[str]:
    return [requirement_stem(token.strip()) for token in tokens]


def _unremarkable(stems: list[str], others: list[str]) -> set[int]:
    """The positions of signs, filler words and words that the other text has too."""
    plain = set(others) | FILLERS
    return {position for position, word in enumerate(stems) if word in plain or not re.search(r"[^\W_]", word)}


def _runs(tokens: list[str], same: set[int]) -> Marked:
    runs: Marked = []
    for position, token in enumerate(tokens):
        differs = position not in same
        if runs and runs[-1][1] == differs:
            runs[-1] = runs[-1][0] + token, differs
        elif differs and runs:  # the space before a mark stays outside it
            word = token.lstrip()
            runs[-1] = runs[-1][0] + token.removesuffix(word), False
            runs.append((word, True))
        else:
            runs.append((token, differs))
    return runs
