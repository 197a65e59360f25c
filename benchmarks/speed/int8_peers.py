"""Other 8-bit runtimes, each running a plain checkpoint as its own guide suggests."""

from collections.abc import Callable
from pathlib import Path

import ctranslate2
import numpy as np
import onnxruntime
from onnxruntime.quantization import quantize_dynamic

from pairsift.encoders.checkpoints import checkpoint_folder
from pairsift.encoders.runtime import GRAPH, Kind, OnnxRuntime, arithmetic, converted_folder, load_runtime, open_session
from pairsift.features.neighbours import unit

BATCH_SIZE = 8  # it is slower with more


def ctranslate2_encoder(checkpoint: str, max_tokens: int, scratch: Path) -> Callable[[list[str]], np.ndarray]:
    """A function that gives the mean of each text's token vectors, at unit length."""
    converter = ctranslate2.converters.TransformersConverter(str(checkpoint_folder(checkpoint)))
    folder = converter.convert(str(scratch / "ctranslate2"), quantization="int8")
    encoder = ctranslate2.Encoder(folder, compute_type="int8", intra_threads=1)
    tokenizer = load_runtime(checkpoint, "encoder").tokenizer

    def embed(texts: list[str]) -> np.ndarray:
        rows = [row.ids for row in tokenizer.tokenize(texts, max_tokens)]
        shortest_first = sorted(range(len(rows)), key=lambda index: len(rows[index]))
        vectors = {}
        for start in range(0, len(rows), BATCH_SIZE):
            batch = shortest_first[start : start + BATCH_SIZE]
            output = encoder.forward_batch([rows[index] for index in batch])
            for index, states in zip(batch, np.array(output.last_hidden_state), strict=True):
                vectors[index] = states[: len(rows[index])].mean(axis=0)
        return unit(np.stack([vectors[index] for index in range(len(rows))]))

    return embed


def dynamically_quantized(checkpoint: str, kind: Kind, scratch: Path) -> OnnxRuntime:
    """ONNX Runtime's `quantize_dynamic` on our float32 graph. It runs in our batches, so only the rounding differs."""
    with arithmetic(eight_bits=False):
        folder = converted_folder(checkpoint, kind, within=scratch)
    folded = scratch / "folded.onnx"
    _fold_constants(folder / GRAPH, folded)
    quantize_dynamic(folded, folder / GRAPH, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
    return OnnxRuntime(folder)


def _fold_constants(graph: Path, target: Path) -> None:
    """`quantize_dynamic` would pass over every product whose weight is still behind a transpose."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", f"{target.stem}.bin")
    open_session(graph, options)
