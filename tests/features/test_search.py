import bm25s
import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from pairsift.core.errors import PairsiftError
from pairsift.features import neighbours
from pairsift.features.neighbours import Space, nearest
from pairsift.features.terms import count_matrix, document_frequency, hash_terms, saturated, tfidf
from pairsift.features.words import words
from pairsift.scans.scores import model_probabilities

TEXTS = ["disk full on start", "disk is slow slow", "login fails on start", "login", ""]


def counts(texts=TEXTS):
    return count_matrix([hash_terms(text.split()) for text in texts])


def test_words_split_names_and_match_inflections():
    assert words("BlockScanner HTTPServer max_size") == words("block scanners http server max sizes")
    assert words("stopped retries") == words("stop retry")
    assert words("notes") != words("not")
    assert words("café") != words("caf")


def test_saturated_counts_give_the_librarys_bm25():
    reference = bm25s.BM25(method="lucene")
    reference.index([text.split() for text in TEXTS[:4]], show_progress=False)
    documents = counts(TEXTS[:4])
    idf = np.log(5 / (document_frequency(documents) + 0.5))
    ours = saturated(documents, documents.sum(axis=1).mean()) @ (idf * documents[[0]].toarray()[0])
    np.testing.assert_allclose(ours, reference.get_scores(TEXTS[0].split()), rtol=1e-5)


def test_tfidf_rows_are_unit_or_empty():
    lengths = np.linalg.norm(tfidf(counts()).toarray(), axis=1)
    np.testing.assert_allclose(lengths, [1, 1, 1, 1, 0], atol=1e-6)
    assert tfidf(counts(["", ""])).nnz == 0


def test_tfidf_cosines_are_scikit_learns():
    theirs, ours = TfidfVectorizer(sublinear_tf=True).fit_transform(TEXTS), tfidf(counts())
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-6)


def test_blockwise_search_equals_sorting_everything(monkeypatch):
    monkeypatch.setattr(neighbours, "CELLS_PER_BLOCK", 100)
    monkeypatch.setattr(neighbours, "PAIRS_PER_BLOCK", 7)
    vectors = np.random.default_rng(0).normal(size=(30, 8))
    space, rows = Space(vectors), np.arange(30)
    near = nearest(lambda block: np.where(block[:, None] > rows, space.against_all(block), -np.inf), rows, 30, 4)
    for row in rows:
        assert near.found[near.query == row].tolist() == np.argsort(-vectors[:row] @ vectors[row])[:4].tolist()
    np.testing.assert_allclose(space.paired(near.query, near.found), near.similarity, rtol=1e-5)


def test_a_model_of_another_task_is_refused():
    class Stories:
        labels = ("related", "unrelated")

    with pytest.raises(PairsiftError, match="related, unrelated"):
        model_probabilities(Stories(), pd.DataFrame({"text_a": ["a"], "text_b": ["b"]}), [], "conflict")
