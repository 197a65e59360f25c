"""What makes two pairs siblings: the same words changed, the same words kept, or a text in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from pairsift.core.pairs import text_key
from pairsift.core.tasks import TaskName
from pairsift.features.neighbours import Space
from pairsift.features.terms import BUCKETS, count_matrix, hash_terms, inverse_document_frequency, tfidf
from pairsift.features.words import words

TEXT_BUCKETS = 1 << 20
WORDING_TRAITS = 2 * BUCKETS + TEXT_BUCKETS  # the columns of the three matrices together
LONGEST_PART = 600  # characters
_ANY_NUMBER = count_matrix([hash_terms(["#"])])


@dataclass(frozen=True)
class Wording:
    """A row for each pair. The product of two rows of a matrix, from 0 to 1, says how alike the pairs are in that."""

    changed_words: sparse.csr_array  # those in only one of the two texts
    shared_words: sparse.csr_array  # those in both, which are the template of two look-alikes
    texts: sparse.csr_array
    similarity: np.ndarray  # of the pair's own two texts

    @classmethod
    def of(cls, texts: Sequence[str], a: np.ndarray, b: np.ndarray, idf: np.ndarray) -> Self:
        """The pairs of `texts[a[i]]` and `texts[b[i]]`. `idf` is from `word_idf`."""
        has_word = _present(texts, numbers=False)
        has_number = _present(texts, numbers=True)
        # Any two numbers make the same change: 5 against 10 is like 20 against 30.
        numbers_differ = abs(has_number[a] - has_number[b]).sum(axis=1) > 0
        changed = abs(has_word[a] - has_word[b]) + sparse.csr_array(numbers_differ[:, None]) @ _ANY_NUMBER
        identities = count_matrix([hash_terms([text_key(text)], TEXT_BUCKETS) for text in texts], TEXT_BUCKETS)
        return cls(
            changed_words=tfidf(changed, np.ones(BUCKETS, np.float32)),
            shared_words=tfidf(has_word[a].multiply(has_word[b]), idf),
            texts=(identities[a] + identities[b]) * np.float32(np.sqrt(0.5)),
            similarity=Space(tfidf(has_word, idf)).paired(a, b),
        )


def telling_parts(texts: Iterable[str], task: TaskName) -> list[str]:
    """What siblings are known by: the opening of a requirement, and the title of a report."""
    parts = (text.strip().partition("\n")[0] if task == "duplicates" else " ".join(text.split()) for text in texts)
    return [part[:LONGEST_PART] for part in parts]


def word_idf(texts: Sequence[str]) -> np.ndarray:
    """How rare each word is among the `texts`."""
    return inverse_document_frequency(_present(texts, numbers=False))


def _present(texts: Sequence[str], numbers: bool) -> sparse.csr_array:
    """A row for each text, with a 1 for each of its numbers, or for each of its other words."""
    terms = [[word for word in words(text) if word.isdigit() == numbers] for text in texts]
    return count_matrix([hash_terms(own) for own in terms]).sign()
