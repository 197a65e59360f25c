"""Tune a sentence encoder on bug reports: a title must pick out its own body, and a report its duplicate."""

import math

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor

from pairsift.encoders.adapters import AdaptedLinear, add_adapter
from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.hardware import device, tokens_per_batch
from pairsift.encoders.networks import SentenceEncoder, disable_dropout
from pairsift.encoders.options import Schedule
from pairsift.encoders.tokens import Tokens
from pairsift.encoders.training import fit_network, run_in_chunks
from pairsift.features.prose import prose
from pairsift.features.terms import count_matrix, hash_terms, tfidf
from pairsift.features.words import words
from pairsift.storage.cache import code_version

ADAPTER_RANK = 32
SCHEDULE = Schedule(epochs=1, batch_size=1, learning_rate=8e-4, patience=0)  # a row is a whole batch of reports
GROUPS_PER_BATCH = 96
PASSES_OVER_DUPLICATES = 2
TUNING_TOKENS = 48  # of a title, and of a body
NEIGHBOURS = 6  # groups with similar words, which go into one batch as each other's hard negatives
TEMPERATURE = 0.05
LEAST_BODY_WORDS = 5
KEPT_CHANGE = 0.6  # of what training changes; the rest helps little, and hurts on trackers of other kinds


def as_prose(reports: pd.DataFrame) -> pd.DataFrame:
    """The distinct reports that have a body, as the encoder reads them, and numbered from 0."""
    reports = reports.assign(title=reports["title"].map(prose), body=reports["body"].map(prose))
    has_body = reports["body"].str.count(" ") >= LEAST_BODY_WORDS
    return reports[has_body].drop_duplicates("title").reset_index(drop=True)


def tune_report_encoder(reports: pd.DataFrame, checkpoint: str, seed: int) -> SentenceEncoder:
    """`checkpoint` with an adapter.

    `reports` is from `as_prose`, with `title`, `body`, `tracker` and `group`. Two reports of one group are duplicates.
    """
    batches = report_batches(reports, np.random.default_rng(seed))
    encoder = adapted_encoder(checkpoint, ADAPTER_RANK, seed)
    titles = encoder.tokenizer.tokenize(reports["title"].tolist(), TUNING_TOKENS)
    bodies = encoder.tokenizer.tokenize(reports["body"].tolist(), TUNING_TOKENS)
    groups = torch.tensor(reports["group"].factorize()[0], device=device())

    def batch_loss(chosen: np.ndarray) -> Tensor:
        rows = batches[chosen[0]]
        title_vectors = vectors_of(encoder, [titles[row] for row in rows])
        body_vectors = vectors_of(encoder, [bodies[row] for row in rows])
        with torch.autocast(device().type, enabled=False):
            return _loss(title_vectors, body_vectors, groups[rows])

    key = (fingerprint(checkpoint), reports, code_version("models/report_tuning.py"))
    fit_network(encoder, np.zeros(len(batches)), batch_loss, None, SCHEDULE, seed, key)
    for layer in encoder.modules():
        if isinstance(layer, AdaptedLinear):
            layer.up.data *= KEPT_CHANGE
    return encoder


def adapted_encoder(checkpoint: str, rank: int, seed: int) -> SentenceEncoder:
    """`checkpoint` with an untrained adapter, and without dropout."""
    torch.manual_seed(seed)
    encoder = SentenceEncoder(checkpoint)
    encoder.lighten()
    disable_dropout(encoder)
    add_adapter(encoder, rank)
    return encoder


def vectors_of(encoder: SentenceEncoder, tokens: list[Tokens]) -> Tensor:
    """The rows' vectors, with gradients."""
    longest = max(len(row.ids) for row in tokens)
    return run_in_chunks(encoder, tokens, math.ceil(len(tokens) * longest / tokens_per_batch()))


def report_batches(reports: pd.DataFrame, rng: np.random.Generator) -> list[np.ndarray]:
    """Rows of one tracker each, in whole groups."""
    batches = []
    for _, tracker in reports.groupby("tracker"):
        by_group = tracker.groupby("group")
        members = [rows.to_numpy() for rows in by_group.groups.values()]
        titles = by_group["title"].agg(" ".join)
        vectors = tfidf(count_matrix([hash_terms(words(text)) for text in titles]))
        has_duplicates = len(members) < len(tracker)
        for _ in range(PASSES_OVER_DUPLICATES if has_duplicates else 1):
            order = _neighbours_together(vectors, rng)
            for batch in np.array_split(order, math.ceil(len(order) / GROUPS_PER_BATCH)):
                batches.append(np.concatenate([members[group] for group in batch]))
    return batches


def _neighbours_together(vectors: sparse.csr_array, rng: np.random.Generator) -> list[int]:
    """The rows' positions, in runs of a random row and its nearest among those that are left."""
    by_term = vectors.T.tocsr()
    is_left = np.ones(vectors.shape[0], bool)
    order: list[int] = []
    for first in rng.permutation(len(is_left)):
        if is_left[first]:
            left = np.flatnonzero(is_left)
            similarity = (vectors[[first]] @ by_term).toarray()[0]
            similarity[first] = np.inf
            run = left[np.argsort(-similarity[left], kind="stable")[:NEIGHBOURS]]
            is_left[run] = False
            order += run.tolist()
    return order


def _loss(titles: Tensor, bodies: Tensor, groups: Tensor) -> Tensor:
    is_same = torch.eye(len(groups), dtype=torch.bool, device=groups.device)
    is_duplicate = (groups[:, None] == groups) & ~is_same
    own_body = _choice_loss(titles @ bodies.T, is_same, barred=is_duplicate)
    own_title = _choice_loss(bodies @ titles.T, is_same, barred=is_duplicate)
    loss = (own_body + own_title) / 2
    if is_duplicate.any():
        wholes = torch.nn.functional.normalize(titles + bodies, dim=1)
        by_whole = _choice_loss(wholes @ wholes.T, is_duplicate, barred=is_same)
        by_title = _choice_loss(titles @ wholes.T, is_duplicate, barred=is_same)
        loss = (loss + by_whole + by_title) / 2
    return loss


def _choice_loss(cosines: Tensor, right: Tensor, barred: Tensor) -> Tensor:
    """The cross-entropy of each row's choice of a `right` column, among those that are not `barred`."""
    log_shares = (cosines / TEMPERATURE).masked_fill(barred, -torch.inf).log_softmax(dim=1)
    return -log_shares[right].mean()
