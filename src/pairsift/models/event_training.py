"""Train an event classifier on phrases with `text` and `label`."""

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from pairsift.encoders.adapters import add_adapter
from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.hardware import device
from pairsift.encoders.networks import SentenceEncoder
from pairsift.encoders.options import Schedule
from pairsift.encoders.pretrained import TrainedNetwork
from pairsift.encoders.training import fit_network
from pairsift.features.terms import inverse_document_frequency, tfidf
from pairsift.models.event_classifier import EVENT_LABELS, MAX_TOKENS, EventClassifier, sieve_counts
from pairsift.storage.cache import code_version

ADAPTER_RANK = 16
SCALE = 20.0  # unit vectors are too short for a fresh head to learn from in a few epochs
FROM_CHECKPOINT = Schedule(epochs=4, learning_rate=1e-3)
# Gentler, so that a user's labels move the boundary without undoing what the model knows.
FROM_MODEL = Schedule(epochs=3, learning_rate=5e-4)
LEAST_EVENTS = 400  # fewer are topped up with earlier ones, or a lopsided file would wipe out a class


def fit_event_classifier(events: pd.DataFrame, checkpoint: str, seed: int) -> EventClassifier:
    """A classifier over a sentence encoder's checkpoint."""
    encoder, head = _tune(events, checkpoint, None, FROM_CHECKPOINT, seed)
    return EventClassifier(encoder, head, *_fit_sieve(events))


def adapt_event_classifier(
    model: EventClassifier, events: pd.DataFrame, earlier_events: pd.DataFrame, seed: int
) -> EventClassifier:
    """A classifier that goes on from `model`, which was trained on `earlier_events`."""
    shortfall = min(max(0, LEAST_EVENTS - len(events)), len(earlier_events))
    mixed = pd.concat([events, earlier_events.sample(shortfall, random_state=seed)])
    encoder, head = _tune(mixed, model.encoder.checkpoint, model.head, FROM_MODEL, seed)
    return EventClassifier(encoder, head, *_fit_sieve(pd.concat([earlier_events, events])))


def _tune(
    events: pd.DataFrame, checkpoint: str, first_head: np.ndarray | None, schedule: Schedule, seed: int
) -> tuple[TrainedNetwork, np.ndarray]:
    torch.manual_seed(seed)
    encoder = SentenceEncoder(checkpoint)
    encoder.lighten()
    add_adapter(encoder, ADAPTER_RANK)
    tokens = encoder.tokenizer.tokenize(events["text"].tolist(), MAX_TOKENS)
    targets = torch.tensor([EVENT_LABELS.index(label) for label in events["label"]], device=device())

    width = encoder(tokens[:1]).shape[1]
    if first_head is None:
        first_head = np.zeros((1 + width, len(EVENT_LABELS)), np.float32)
    head = torch.nn.Linear(width, len(EVENT_LABELS), device=device())
    head.load_state_dict({"bias": torch.tensor(first_head[0]), "weight": torch.tensor(first_head[1:].T / SCALE)})

    def batch_loss(batch: np.ndarray) -> Tensor:
        logits = head(SCALE * encoder([tokens[index] for index in batch])).float()
        return torch.nn.functional.cross_entropy(logits, targets[batch], label_smoothing=0.05)

    lengths = np.array([len(row.ids) for row in tokens])
    key = (fingerprint(checkpoint), first_head, events[["text", "label"]], code_version("models/event_training.py"))
    fit_network(torch.nn.ModuleList([encoder, head]), lengths, batch_loss, None, schedule, seed, key)
    weights = torch.vstack([head.bias, SCALE * head.weight.T]).detach().cpu().numpy()
    return TrainedNetwork.of(encoder, "encoder", MAX_TOKENS), weights


def _fit_sieve(events: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    counts = sieve_counts(events["text"].tolist())
    idf = inverse_document_frequency(counts)
    idf[counts.sum(axis=0) == 0] = 1e-6  # a term never seen says nothing, and must not dilute the others
    model = LogisticRegression(C=10, class_weight="balanced").fit(tfidf(counts, idf), events["label"] == "problem")
    return np.append(model.intercept_, model.coef_).astype(np.float32), idf
