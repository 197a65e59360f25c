"""Teach the lowest layers of a sentence encoder to place reports as the whole one does."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import kl_div

from pairsift.encoders.checkpoints import fingerprint, whole
from pairsift.encoders.hardware import device
from pairsift.encoders.networks import SentenceEncoder
from pairsift.encoders.options import Schedule
from pairsift.encoders.training import fit_network, run_network
from pairsift.features.prose import MAX_TOKENS
from pairsift.models.report_tuning import adapted_encoder, report_batches, vectors_of
from pairsift.storage.cache import code_version

ADAPTER_RANK = 128
LEARNING_RATE = 1.5e-3
TEACHER_TOKENS = 128  # it reads further than the student, which so learns what an opening usually leads to
EXCERPT_WORDS = ((5, 15), (5, 15), (30, 60), (30, 60))  # the shortest and longest of each excerpt from a body
EXCERPTS_PER_BATCH = 192
TEMPERATURE = 0.07
COSINE_WEIGHT = 10.0


def distil_report_encoder(
    teacher: SentenceEncoder, reports: pd.DataFrame, layers: int, epochs: int, seed: int
) -> SentenceEncoder:
    """So many `layers` of the teacher's checkpoint, with an adapter. `reports` is as for `tune_report_encoder`."""
    rng = np.random.default_rng(seed)
    wholes = reports["title"] + " " + reports["body"]
    texts = [*reports["title"], *wholes, *_excerpts(reports["body"].tolist(), rng)]
    batches = report_batches(reports, rng)
    taught = torch.tensor(run_network(teacher, teacher.tokenizer.tokenize(texts, TEACHER_TOKENS)), device=device())
    student = adapted_encoder(f"{whole(teacher.checkpoint)}#layers={layers}", ADAPTER_RANK, seed)
    tokens = student.tokenizer.tokenize(texts, MAX_TOKENS)

    def batch_loss(chosen: np.ndarray) -> Tensor:
        titles = batches[chosen[0]]
        excerpts = torch.randint(2 * len(reports), len(texts), (EXCERPTS_PER_BATCH,)).numpy()
        rows = np.concatenate([titles, len(reports) + titles, excerpts])
        vectors = vectors_of(student, [tokens[row] for row in rows])
        with torch.autocast(device().type, enabled=False):
            return _loss(vectors, taught[rows])

    schedule = Schedule(epochs=epochs, batch_size=1, learning_rate=LEARNING_RATE, patience=0)  # a row is a whole batch
    code = code_version("models/report_tuning.py", "models/report_distilling.py")
    key = (fingerprint(student.checkpoint), reports, code)
    fit_network(student, np.zeros(len(batches)), batch_loss, None, schedule, seed, key)
    return student


def _excerpts(bodies: list[str], rng: np.random.Generator) -> list[str]:
    """Runs of words from anywhere in each body, each once."""
    excerpts = []
    for body in bodies:
        words = body.split()
        for shortest, longest in EXCERPT_WORDS:
            length = min(int(rng.integers(shortest, longest)), len(words))
            start = rng.integers(len(words) - length + 1)
            excerpts.append(" ".join(words[start : start + length]))
    return list(dict.fromkeys(excerpts))


def _loss(student: Tensor, teacher: Tensor) -> Tensor:
    """Each text should have the teacher's vector, and the same neighbours in its batch."""
    distance = 1 - (student * teacher).sum(dim=1).mean()
    divergence = kl_div(_log_shares(student), _log_shares(teacher).exp(), reduction="batchmean")
    return COSINE_WEIGHT * distance + divergence


def _log_shares(vectors: Tensor) -> Tensor:
    is_same = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    return (vectors @ vectors.T / TEMPERATURE).masked_fill(is_same, -100).log_softmax(dim=1)
