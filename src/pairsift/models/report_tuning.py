"""Tune a sentence encoder on bug reports: a title must pick out its own body, and a report its duplicate."""

import math

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from pairsift.encoders.adapters import AdaptedLinear, add_adapter
from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.hardware import device
from pairsift.encoders.networks import SentenceEncoder, disable_dropout
from pairsift.encoders.options import Schedule
from pairsift.encoders.pretrained import TrainedNetwork
from pairsift.encoders.tokens import Tokens
from pairsift.encoders.training import fit_network
from pairsift.features.prose import MAX_TOKENS, prose
from pairsift.features.terms import count_matrix, hash_terms, tfidf
from pairsift.features.words import words
from pairsift.storage.cache import code_version

ADAPTER_RANK = 32
SCHEDULE = Schedule(epochs=1, batch_size=1, learning_rate=6e-4, patience=0)  # a row is a whole batch of reports
GROUPS_PER_BATCH = 48
NEIGHBOURS = 6  # groups with similar words, which go into one batch as each other's hard negatives
PASSES_OVER_DUPLICATES = 2
TEMPERATURE = 0.05
TEXTS_PER_CHUNK = 16
LEAST_BODY_WORDS = 5
KEPT_CHANGE = 0.6  # of what training changes; the rest helps little, and hurts on trackers of other kinds


def tune_report_encoder(reports: pd.DataFrame, checkpoint: str, seed: int) -> TrainedNetwork:
    """An adapter over `checkpoint`.

    `reports` has `title`, `body`, `tracker` and `group`. Two reports of one group are duplicates.
    """
    reports = reports.assign(title=reports["title"].map(prose), body=reports["body"].map(prose))
    has_body = reports["body"].str.count(" ") >= LEAST_BODY_WORDS
    reports = reports[has_body].drop_duplicates("title").reset_index(drop=True)
    batches = _batches(reports, np.random.default_rng(seed))

    torch.manual_seed(seed)
    encoder = SentenceEncoder(checkpoint)
    encoder.lighten()
    disable_dropout(encoder)
    add_adapter(encoder, ADAPTER_RANK)
    titles = encoder.tokenizer.tokenize(reports["title"].tolist(), MAX_TOKENS)
    bodies = encoder.tokenizer.tokenize(reports["body"].tolist(), MAX_TOKENS)
    groups = torch.tensor(reports["group"].factorize()[0], device=device())

    def batch_loss(chosen: np.ndarray) -> Tensor:
        rows = batches[chosen[0]]
        title_vectors = _vectors(encoder, [titles[row] for row in rows])
        body_vectors = _vectors(encoder, [bodies[row] for row in rows])
        with torch.autocast(device().type, enabled=False):
            return _loss(title_vectors, body_vectors, groups[rows])

    key = (fingerprint(checkpoint), reports, code_version("models/report_tuning.py"))
    fit_network(encoder, np.zeros(len(batches)), batch_loss, None, SCHEDULE, seed, key)
    for layer in encoder.modules():
        if isinstance(layer, AdaptedLinear):
            layer.up.data *= KEPT_CHANGE
    return TrainedNetwork.of(encoder, "encoder", MAX_TOKENS)


def _batches(reports: pd.DataFrame, rng: np.random.Generator) -> list[np.ndarray]:
    """Rows of one tracker each, in whole groups."""
    batches = []
    for _, tracker in reports.groupby("tracker"):
        members = [rows.to_numpy() for rows in tracker.groupby("group").groups.values()]
        texts = [" ".join(tracker.loc[rows, "title"]) for rows in members]
        has_duplicates = len(members) < len(tracker)
        for _ in range(PASSES_OVER_DUPLICATES if has_duplicates else 1):
            order = _neighbours_together(texts, rng)
            for batch in np.array_split(order, math.ceil(len(order) / GROUPS_PER_BATCH)):
                batches.append(np.concatenate([members[group] for group in batch]))
    return batches


def _neighbours_together(texts: list[str], rng: np.random.Generator) -> list[int]:
    """The texts' positions, in runs of a random text and its nearest among those that are left."""
    vectors = tfidf(count_matrix([hash_terms(words(text)) for text in texts]))
    by_term = vectors.T.tocsr()
    is_left = np.ones(len(texts), bool)
    order: list[int] = []
    for first in rng.permutation(len(texts)):
        if is_left[first]:
            left = np.flatnonzero(is_left)
            similarity = (vectors[[first]] @ by_term).toarray()[0]
            similarity[first] = np.inf
            run = left[np.argsort(-similarity[left], kind="stable")[:NEIGHBOURS]]
            is_left[run] = False
            order += run.tolist()
    return order


def _vectors(encoder: SentenceEncoder, tokens: list[Tokens]) -> Tensor:
    by_length = np.argsort([len(row.ids) for row in tokens], kind="stable")  # so that chunks need less padding
    chunks = np.array_split(by_length, math.ceil(len(tokens) / TEXTS_PER_CHUNK))
    outputs = torch.cat([encoder([tokens[index] for index in chunk]) for chunk in chunks])
    return outputs[np.argsort(by_length)]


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
