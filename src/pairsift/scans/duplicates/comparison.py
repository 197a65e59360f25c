"""The ways in which two reports' texts are alike, and in which they differ."""

import numpy as np
from scipy import sparse

from pairsift.features.terms import rows_divided, saturated, smoothed_idf, with_values
from pairsift.scans.duplicates.profiles import KINDS, TITLE_WEIGHT, Profiles
from pairsift.scans.duplicates.statistics import Statistics

PAIRS_PER_BLOCK = 128
Features = dict[str, np.ndarray]


class Weighted:
    """Profiles with their terms and vectors weighted by a tracker's statistics."""

    def __init__(self, profiles: Profiles, statistics: Statistics) -> None:
        self.title_vectors = profiles.title_vectors
        self.vectors = profiles.vectors
        self.own_title_vectors = statistics.whitened(profiles.title_vectors)
        self.own_vectors = statistics.whitened(profiles.vectors)
        self.tfidf = {kind: statistics.tfidf(profiles, kind) for kind in KINDS}

        words = profiles.counts["words"]
        self.title_length = profiles.counts["title_words"].sum(axis=1)
        self.length = words.sum(axis=1) - (TITLE_WEIGHT - 1) * self.title_length
        self.has_word = with_values(words, np.ones(words.nnz))
        # A term's rarity is 1 if only one report has it, whatever the tracker's size.
        highest_idf = smoothed_idf(np.ones(1), statistics.reports)
        self.rarity = {
            kind: with_values(profiles.counts[kind], statistics.idf(profiles, kind) / highest_idf)
            for kind in ("title_words", "word_pairs")
        }

        # A report's BM25 score for another is a share of its score for itself.
        idf = np.log((statistics.reports + 1) / (statistics.frequency(profiles, "words") + 0.5))
        query = with_values(words, (1 + np.log(words.data)) * idf)
        self.bm25_document = saturated(words, statistics.words / statistics.reports)
        self.bm25_query = rows_divided(query, _products(query, self.bm25_document))


def compare(newer: Weighted, older: Weighted, a: np.ndarray, b: np.ndarray) -> Features:
    """The features of each pair of `newer[a[i]]` and `older[b[i]]`."""
    similarities = {kind: _products(newer.tfidf[kind][a], older.tfidf[kind][b]) for kind in KINDS}
    similarities |= {
        "bm25": _products(newer.bm25_query[a], older.bm25_document[b]),
        "bm25_back": _products(newer.bm25_document[a], older.bm25_query[b]),
        "title_in_text": _products(newer.tfidf["title_words"][a], older.tfidf["words"][b]),
        "text_in_title": _products(newer.tfidf["words"][a], older.tfidf["title_words"][b]),
        "meaning": _cosines(newer.vectors, older.vectors, a, b),
        "title_meaning": _cosines(newer.title_vectors, older.title_vectors, a, b),
        "own_meaning": _cosines(newer.own_vectors, older.own_vectors, a, b),
        "own_title_meaning": _cosines(newer.own_title_vectors, older.own_title_vectors, a, b),
        "title_text_meaning": _cosines(newer.own_title_vectors, older.own_vectors, a, b),
        "text_title_meaning": _cosines(newer.own_vectors, older.own_title_vectors, a, b),
    }
    features = {name: np.sqrt(values.clip(0, 1)) for name, values in similarities.items()}
    for kind in ("title_names", "frames", "components"):
        both_have_some = (np.diff(newer.tfidf[kind].indptr)[a] > 0) & (np.diff(older.tfidf[kind].indptr)[b] > 0)
        features[f"other_{kind}"] = both_have_some & (features[kind] == 0)

    newer_rarest, newer_share = _lacking(newer.rarity["title_words"][a], older.has_word[b])
    older_rarest, older_share = _lacking(older.rarity["title_words"][b], newer.has_word[a])
    features |= {
        "newer_rarest_lacking": newer_rarest,
        "older_rarest_lacking": older_rarest,
        "newer_share_lacking": newer_share,
        "older_share_lacking": older_share,
        # High for two tasks from one pattern, each of which names something that the other does not.
        "swapped_word": np.minimum(newer_rarest, older_rarest) * similarities["title_words"],
    }
    shared_pairs = newer.rarity["word_pairs"][a].multiply(older.rarity["word_pairs"][b])
    features["rarest_shared_pair"] = _row_maxima(shared_pairs)
    features["rare_shared_pairs"] = np.log1p(shared_pairs.power(2).sum(axis=1))
    newer_length, older_length = np.log1p(newer.length[a]), np.log1p(older.length[b])
    return features | {
        "newer_length": newer_length,
        "older_length": older_length,
        "length_gap": np.abs(newer_length - older_length),
        "title_only": newer.length[a] == newer.title_length[a],
        "shorter_title": np.log1p(np.minimum(newer.title_length[a], older.title_length[b])),
    }


def _cosines(first: np.ndarray, second: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """A few pairs at a time, whose vectors stay in the processor's cache."""
    cosines = np.zeros(len(a), np.float32)
    for start in range(0, len(a), PAIRS_PER_BLOCK):
        block = slice(start, start + PAIRS_PER_BLOCK)
        cosines[block] = np.vecdot(first[a[block]], second[b[block]])
    return cosines


def _products(first: sparse.csr_array, second: sparse.csr_array) -> np.ndarray:
    return first.multiply(second).sum(axis=1)


def _lacking(titles: sparse.csr_array, has_word: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Of each title's words that the other report lacks: the highest rarity, and their share of the title's."""
    lacking = titles - titles.multiply(has_word)
    return _row_maxima(lacking), lacking.sum(axis=1) / titles.sum(axis=1).clip(min=1e-6)


def _row_maxima(matrix: sparse.csr_array) -> np.ndarray:
    return matrix.max(axis=1).toarray().ravel()
