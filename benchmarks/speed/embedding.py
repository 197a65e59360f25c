"""The bundled encoder for bug reports, against its plain checkpoint in other runtimes."""

import functools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sentence_transformers import SentenceTransformer

from benchmarks.speed.common import Row, Timing, prepare, timed
from benchmarks.speed.int8_peers import ctranslate2_encoder, dynamically_quantized
from benchmarks.speed.quality import compare_means
from pairsift.encoders.checkpoints import ENCODER, checkpoint_folder
from pairsift.encoders.pretrained import embed
from pairsift.models.storage import BUNDLED, load_model
from pairsift.readers.options import ReadOptions
from pairsift.readers.reports import read_reports

TRACKER = "duplicates/jira_yarn.parquet"  # the bundled encoder has seen its reports, but not its links
REPORTS = 1000
NEAREST = 10
INT8_TOKENS = 128  # half of the checkpoint's own limit, in the peers' favour


def embed_reports(data: Path) -> Iterator[Row]:
    """Quality is how often a linked report has one of its duplicates among its ten nearest."""
    reports = _linked_reports_and_others(data)
    titles, bodies = reports["title"].tolist(), reports["body"].tolist()
    texts = [f"{title}\n{body}" for title, body in zip(titles, bodies, strict=True)]

    def row(name: str, target: float, ours: Timing[np.ndarray], peer: Timing[np.ndarray], note: str = "") -> Row:
        found = [_finds_a_duplicate(reports, timing.result) for timing in (ours, peer)]
        quality = compare_means(f"recall at {NEAREST}", *found, higher_is_better=True)
        return Row(name, target, ours.seconds, peer.seconds, quality, note)

    encoder = load_model(BUNDLED / "duplicates").encoder
    prepare(encoder.english.checkpoint, "encoder")
    timed(lambda: encoder.embed(titles, [""] * len(titles)))  # loads what tells their languages
    ours = timed(lambda: encoder.embed(titles, bodies)[1])
    plain = SentenceTransformer(str(checkpoint_folder(ENCODER)), device="cpu")
    yield row("embed reports: SentenceTransformer.encode", 4, ours, timed(lambda: plain.encode(texts)))

    prepare(ENCODER, "encoder")
    peers = _in_other_int8_runtimes(texts)
    fastest = min(peers.values(), key=lambda peer: peer.seconds)
    times = ", ".join(f"{name} {peer.seconds:.1f} s" for name, peer in peers.items())
    yield row("embed reports: the fastest int8 runtime", 2, ours, fastest, times)
    runtime_alone = timed(lambda: embed(texts, ENCODER, INT8_TOKENS))
    yield row("embed, the same network and tokens: the fastest int8 runtime", 1, runtime_alone, fastest)


def _linked_reports_and_others(data: Path) -> pd.DataFrame:
    reports = read_reports([data / TRACKER], ReadOptions()).table.sample(frac=1, random_state=0)
    is_linked = reports["duplicates"] != ""
    return pd.concat([reports[is_linked], reports[~is_linked]], ignore_index=True).head(REPORTS)


def _in_other_int8_runtimes(texts: list[str]) -> dict[str, Timing[np.ndarray]]:
    with tempfile.TemporaryDirectory() as scratch:
        quantized = dynamically_quantized(ENCODER, "encoder", Path(scratch))
        runtimes = {
            "CTranslate2": ctranslate2_encoder(ENCODER, INT8_TOKENS, Path(scratch)),
            "ONNX Runtime": functools.partial(quantized.run, max_tokens=INT8_TOKENS),
        }
        return {name: timed(functools.partial(run, texts)) for name, run in runtimes.items()}


def _finds_a_duplicate(reports: pd.DataFrame, vectors: np.ndarray) -> np.ndarray:
    """One or zero for each report that is linked to another of these."""
    ids = reports["id"].to_numpy()
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -np.inf)
    found = []
    for row, links in enumerate(reports["duplicates"].str.split()):
        if np.isin(links, ids).any():
            nearest = np.argsort(-cosines[row])[:NEAREST]
            found.append(np.isin(links, ids[nearest]).any())
    return np.array(found, dtype=float)
