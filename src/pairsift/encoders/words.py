"""A text as words, each of which a network sees through its first token."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pairsift.encoders.tokens import TextTokenizer, Tokens

_WORD = re.compile(r"\w+(?:'\w+)*|\S")
_SENTENCE_ENDS = set(".!?")


class Words(NamedTuple):
    """The words and marks of a text. Position 0 is no word: it stands for the whole text, and has its opening token."""

    tokens: Tokens
    first_token: np.ndarray  # of each word
    start: np.ndarray  # the offsets of each word in the text
    end: np.ndarray
    sentence: np.ndarray  # the number of each word's sentence

    def covering(self, start: int, end: int) -> range:
        """The positions of the words that have a character between two offsets."""
        first = int(np.searchsorted(self.end, start, side="right"))
        return range(first, int(np.searchsorted(self.start, end)))


def split_into_words(texts: Sequence[str], tokenizer: TextTokenizer, max_tokens: int) -> list[Words]:
    """The words of each text, as far as `max_tokens` reach."""
    texts = [text.replace("’", "'") for text in texts]  # phones type either
    tokenizer.tokenizer.no_padding()
    tokenizer.tokenizer.enable_truncation(min(max_tokens, tokenizer.format.max_tokens))
    encodings = tokenizer.tokenizer.encode_batch(texts)
    return [
        _words(text, Tokens(encoding.ids, encoding.type_ids), [end for _, end in encoding.offsets])
        for text, encoding in zip(texts, encodings, strict=True)
    ]


def _words(text: str, tokens: Tokens, token_ends: list[int]) -> Words:
    reached = np.maximum.accumulate(token_ends)  # a special token's offsets are zero
    spans = [(0, 0), *(word.span() for word in _WORD.finditer(text) if word.start() < reached[-1])]
    start, end = np.array(spans).T
    first_token = np.array(np.searchsorted(reached, start, side="right"))
    first_token[0] = 0
    is_stop = np.array([text[first:last] in _SENTENCE_ENDS for first, last in spans])
    follows_a_stop = np.append(False, is_stop[:-1])
    return Words(tokens, first_token, start, end, np.cumsum(follows_a_stop & ~is_stop))
