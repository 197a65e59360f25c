"""Scoring pairs of requirements: the bundled model, and the runtime alone, against plain checkpoints."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy.special import softmax
from sentence_transformers import CrossEncoder
from sklearn.metrics import f1_score

from benchmarks.conflict_scan import OPTIONS, as_read, model
from benchmarks.speed.common import Row, prepare, timed
from benchmarks.speed.folds import TASK, requirement_fold
from benchmarks.speed.int8_peers import dynamically_quantized
from benchmarks.speed.quality import compare_labels, compare_means
from pairsift.core.pairs import distinct_texts, pair_keys, text_pairs
from pairsift.encoders.checkpoints import LARGE_INFERENCE, SMALL_INFERENCE, checkpoint_folder
from pairsift.encoders.pretrained import RELATIONS, infer
from pairsift.encoders.runtime import classifier_labels, load_runtime
from pairsift.readers.options import ReadOptions
from pairsift.readers.pairs import read_pairs
from pairsift.scans.conflicts.candidates import find_candidates, retriever_of, with_texts

SPECIFICATION = "requirements/pure_clean_pairs.csv"  # every pair of one list, which the model has not been trained on
MAX_TOKENS = 320  # as many as the bundled model reads
RUNTIME_PAIRS = 300
LABELS = ["conflict", "other"]


def score_pairs(data: Path) -> Iterator[Row]:
    """The bundled model against the large checkpoint that it is built on, for the candidates of one scan."""
    ours = model()
    rows, whole_list = _candidates(data, retriever_of(ours))
    pairs = text_pairs(rows)
    timed(lambda: ours.predict(pairs[:20], whole_list))  # converts and loads its networks
    our_seconds, predicted = timed(lambda: ours.predict(pairs, whole_list))
    our_labels = _labels(predicted["label"] == "conflict")

    def row(name: str, target: float, seconds: float, logits: np.ndarray, relations: list[str]) -> Row:
        contradiction = softmax(logits, axis=1)[:, relations.index("contradiction")]
        quality = compare_labels(rows, our_labels, _cut_with_hindsight(contradiction, rows), LABELS, "f1")
        return Row(f"score pairs: {name}", target, our_seconds, seconds, quality, f"{len(pairs)} pairs")

    # CTranslate2 cannot run DeBERTa, and `score_in_runtime` shows how `quantize_dynamic` compares.
    prepare(LARGE_INFERENCE, "classifier")
    int8 = timed(lambda: infer(pairs, LARGE_INFERENCE, MAX_TOKENS))
    yield row("the plain checkpoint in int8", 2, *int8, list(RELATIONS))
    plain = _cross_encoder(LARGE_INFERENCE)
    yield row("CrossEncoder.predict", 4, *timed(lambda: plain.predict(pairs)), classifier_labels(LARGE_INFERENCE))


def score_in_runtime(data: Path) -> Iterator[Row]:
    """The same network on every side. Quality is the mean difference from the logits that torch gives in float32."""
    pairs = text_pairs(requirement_fold(data, "CDN", RUNTIME_PAIRS))
    runtime = load_runtime(SMALL_INFERENCE, "classifier")
    ours = timed(lambda: runtime.run(pairs, MAX_TOKENS))
    plain = _cross_encoder(SMALL_INFERENCE)
    exact = timed(lambda: plain.predict(pairs))
    with tempfile.TemporaryDirectory() as scratch:
        quantized = dynamically_quantized(SMALL_INFERENCE, "classifier", Path(scratch))
        peer = timed(lambda: quantized.run(pairs, MAX_TOKENS))

    our_errors, peer_errors = (np.abs(timing.result - exact.result).mean(axis=1) for timing in (ours, peer))
    quality = compare_means("mean logit error", our_errors, peer_errors, higher_is_better=False)
    note = f"CrossEncoder.predict takes {exact.seconds / ours.seconds:.1f} times as long as ours"
    yield Row("score, the same network: quantize_dynamic", 1, ours.seconds, peer.seconds, quality, note)


def _candidates(data: Path, retriever: str) -> tuple[pd.DataFrame, list[str]]:
    """The labelled pairs that a scan would score, and the whole list."""
    labelled = read_pairs([data / SPECIFICATION], ReadOptions(), TASK.name).table
    whole_list = distinct_texts(labelled)
    requirements = as_read(pd.DataFrame({"id": whole_list, "text": whole_list, "document": ""}))
    rows = with_texts(find_candidates(requirements, OPTIONS, retriever), requirements)
    conflicts = pair_keys(labelled[labelled["label"] == "conflict"], ordered=False)
    is_conflict = pair_keys(rows, ordered=False).isin(conflicts)
    return rows.assign(label=_labels(is_conflict), group=rows.index), whole_list


def _cross_encoder(checkpoint: str) -> CrossEncoder:
    folder = str(checkpoint_folder(checkpoint))
    return CrossEncoder(folder, device="cpu", activation_fn=torch.nn.Identity(), model_kwargs={"dtype": torch.float32})


def _cut_with_hindsight(scores: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
    """A peer's labels at the threshold that is best for it on these very rows."""
    is_conflict = rows["label"] == "conflict"
    best = max(scores[is_conflict], key=lambda threshold: f1_score(is_conflict, scores >= threshold))
    return _labels(scores >= best)


def _labels(is_conflict: np.ndarray | pd.Series) -> np.ndarray:
    return np.where(is_conflict, *LABELS)
