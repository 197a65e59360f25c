"""Scoring, in ONNX Runtime and 8-bit integers unless a GPU is asked for. A checkpoint is converted once, with torch."""

import functools
import json
import logging
import os
from abc import ABCMeta, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from pairsift.encoders.batching import equal_batches
from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.tokens import Text, TextTokenizer, Tokens
from pairsift.storage.cache import code_version, digest
from pairsift.storage.resources import made_once, resources_dir

if TYPE_CHECKING:
    from onnxruntime import InferenceSession, SessionOptions

    from pairsift.encoders.gpu_runtime import GpuRuntime
    from pairsift.encoders.networks import Network

Kind = Literal["encoder", "tokens", "classifier"]
GRAPH = "graph.onnx"
FUSED_GRAPH = "fused.onnx"  # a conversion has one of the two
LABELS = "labels.json"
TOKENS_PER_BATCH = 512  # few enough to stay in a core's cache
MOST_THREADS = 16
_eight_bits_allowed = ContextVar("eight_bits_allowed", default=True)
log = logging.getLogger(__name__)


class Runtime(metaclass=ABCMeta):
    """A network that is ready to score."""

    tokenizer: TextTokenizer

    def run(self, texts: Sequence[Text], max_tokens: int) -> np.ndarray:
        """A unit vector for each text, or the logits of each pair. There must be at least one."""
        return np.stack(self.outputs(self.tokenizer.tokenize(texts, max_tokens)))

    @abstractmethod
    def outputs(self, rows: Sequence[Tokens]) -> list[np.ndarray]:
        """The output for each row of tokens. In a network of the kind "tokens", that is a vector for each token."""


class OnnxRuntime(Runtime):
    """A converted network. A row's output does not depend on the other rows."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole batches run side by side instead, which wastes less
        options.enable_mem_pattern = False  # it would keep a plan for every length of text
        graph = folder / GRAPH
        if (folder / FUSED_GRAPH).is_file():
            graph = folder / FUSED_GRAPH
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = open_session(graph, options)
        self.tokenizer = TextTokenizer.load(folder)

    def outputs(self, rows: Sequence[Tokens]) -> list[np.ndarray]:
        batches = list(equal_batches([len(row.ids) for row in rows], TOKENS_PER_BATCH))
        with ThreadPoolExecutor(thread_count()) as pool:
            results = pool.map(lambda batch: self._run_batch([rows[index] for index in batch]), batches)
            outputs = [output for result in results for output in result]
        original_order = np.argsort(np.concatenate(batches))
        return [outputs[index] for index in original_order]

    def _run_batch(self, rows: list[Tokens]) -> np.ndarray:
        columns = {"input_ids": [row.ids for row in rows], "token_type_ids": [row.segments for row in rows]}
        inputs = {entry.name: np.array(columns[entry.name], np.int64) for entry in self._session.get_inputs()}
        return self._session.run(None, inputs)[0]


def open_session(graph: Path, options: "SessionOptions") -> "InferenceSession":
    """Load a graph on the processor, without telemetry or warnings."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def thread_count() -> int:
    """The cores that this process may use, or fewer if `OMP_NUM_THREADS` says so."""
    from joblib import cpu_count

    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(asked)) if asked.isdigit() else min(cpu_count(), MOST_THREADS)


def runtime_identity(checkpoint: str, kind: Kind) -> str:
    """A digest of everything that decides a converted checkpoint's outputs, for cache keys."""
    modules = [
        "adapters",
        "conversion",
        "deberta",
        "first_token",
        "networks",
        "quantization",
        "shared_tokens",
        "tokens",
    ]
    if kind == "tokens":
        modules.append("token_encoder")
    code = code_version(*(f"encoders/{module}.py" for module in modules))
    return digest(fingerprint(checkpoint), kind, _gpu_precision() or in_eight_bits(), code)


def load_runtime(checkpoint: str, kind: Kind, within: Path | None = None) -> Runtime:
    """A checkpoint ready to run. `within` is as for `converted_folder`."""
    if _gpu_precision():
        return _open_on_gpu(checkpoint, kind, runtime_identity(checkpoint, kind))
    return _open(converted_folder(checkpoint, kind, within))


def prepare_runtime(checkpoint: str, kind: Kind) -> None:
    """Download a checkpoint, and convert it if it will run on the processor."""
    if _gpu_precision():
        fingerprint(checkpoint)
    else:
        converted_folder(checkpoint, kind)


def converted_folder(checkpoint: str, kind: Kind, within: Path | None = None) -> Path:
    """Where a checkpoint's conversion is: among the downloads, or `within` another folder. It is made if need be."""
    folder = (within or resources_dir() / "converted") / runtime_identity(checkpoint, kind)

    def make(draft: Path) -> None:
        log.log(logging.DEBUG if within else logging.INFO, "Preparing %s to run on this machine, once", checkpoint)
        _convert(checkpoint, kind, draft)

    return made_once(folder, make)


def classifier_labels(checkpoint: str) -> list[str]:
    """The label of each of a classifier's outputs, which on the processor is read without loading its network."""
    if _gpu_precision():
        return _open_on_gpu(checkpoint, "classifier", runtime_identity(checkpoint, "classifier")).network.labels
    return json.loads((converted_folder(checkpoint, "classifier") / LABELS).read_bytes())


@functools.lru_cache(maxsize=4)
def _open(folder: Path) -> Runtime:
    return OnnxRuntime(folder)


@functools.lru_cache(maxsize=4)
def _open_on_gpu(checkpoint: str, kind: Kind, identity: str) -> "GpuRuntime":
    """`identity` tells apart the checkpoints that one folder has held."""
    from pairsift.encoders.gpu_runtime import GpuRuntime

    return GpuRuntime(_load_network(checkpoint, kind))


def _convert(checkpoint: str, kind: Kind, folder: Path) -> None:
    from pairsift.encoders.conversion import convert

    convert(_load_network(checkpoint, kind), folder, in_eight_bits())


def _load_network(checkpoint: str, kind: Kind) -> "Network":
    import torch

    from pairsift.encoders.networks import PairNetwork, SentenceEncoder
    from pairsift.encoders.token_encoder import TokenEncoder

    networks = {"encoder": SentenceEncoder, "tokens": TokenEncoder, "classifier": PairNetwork}
    with torch.random.fork_rng(devices=[]):  # a seeded fit must not depend on whether this ran during it
        return networks[kind](checkpoint)


def _gpu_precision() -> str | None:
    """The number format of scoring on a GPU, or None on the processor.

    Only a GPU that is asked for scores, because to look for one would cost every command the import of torch.
    """
    if "cuda" not in os.environ.get("PAIRSIFT_DEVICE", "").lower():
        return None
    from pairsift.encoders.hardware import device, precision

    return str(precision()) if device().type == "cuda" else None


def in_eight_bits() -> bool:
    """Whether networks now run in 8-bit integers, and not in floating point."""
    return _eight_bits_allowed.get() and not os.environ.get("PAIRSIFT_PRECISION") and not _gpu_precision()


@contextmanager
def arithmetic(eight_bits: bool) -> Iterator[None]:
    """Keep a model that was fitted on unrounded outputs out of eight bits."""
    token = _eight_bits_allowed.set(eight_bits)
    try:
        yield
    finally:
        _eight_bits_allowed.reset(token)
