"""Write a torch network as the ONNX graph that `runtime` runs."""

import io
import json
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
import onnx
import onnxruntime
import torch
from torch import Tensor

from pairsift.core.errors import PairsiftError
from pairsift.encoders.deberta import precompute_positions
from pairsift.encoders.networks import Network, PairNetwork
from pairsift.encoders.quantization import quantize_products
from pairsift.encoders.runtime import FUSED_GRAPH, GRAPH, LABELS, open_session

WEIGHTS = "weights.bin"
PAGE_BYTES = 65_536  # a weight that starts on a page is mapped, and read only where it is used
EXAMPLE = "The gate shall close within five seconds."


class _Traceable(torch.nn.Module):
    """Takes positional tensors, and no attention mask, because the runtime never pads."""

    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network = network
        self.names = names

    def forward(self, *tensors: Tensor) -> Tensor:
        return self.network.outputs(dict(zip(self.names, tensors, strict=True)))


def convert(network: Network, folder: Path, eight_bits: bool) -> None:
    """Write the graph, its weights and the tokenizer into a new folder."""
    names = ["input_ids", "token_type_ids"] if network.tokenizer.format.uses_segments else ["input_ids"]
    traceable = _Traceable(network.cpu(), names).eval()
    precompute_positions(network.transformer)
    model = _trace(traceable)
    weights = {name: weight.numpy() for name, weight in traceable.state_dict().items()}
    given = [entry for entry in model.graph.input if entry.name not in weights]
    del model.graph.input[:]
    model.graph.input.extend(given)
    if eight_bits:
        weights |= quantize_products(model, weights)

    folder.mkdir()
    used = {name for node in model.graph.node for name in node.input}
    with (folder / WEIGHTS).open("wb") as stream:
        for name in sorted(used & weights.keys()):
            model.graph.initializer.append(_stored(name, weights[name], stream))
    onnx.save(model, folder / GRAPH)
    if eight_bits:  # in float32, fusing would copy every transposed weight into the graph
        _fuse(folder)
    network.tokenizer.save(folder)
    (folder / LABELS).write_text(json.dumps(network.labels), encoding="utf-8")


def _trace(traceable: _Traceable) -> onnx.ModelProto:
    """The graph with its weights as further inputs, so that a large network is never copied in memory."""
    network = traceable.network
    example = (EXAMPLE, EXAMPLE) if isinstance(network, PairNetwork) else EXAMPLE
    [tokens] = network.tokenizer.tokenize([example], max_tokens=64)
    tensors = [torch.tensor([tokens.ids] * 2), torch.tensor([tokens.segments] * 2)]
    buffer = io.BytesIO()
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            torch.onnx.export(
                traceable,
                tuple(tensors[: len(traceable.names)]),
                buffer,  # type: ignore[arg-type]
                input_names=traceable.names,
                dynamic_axes={name: {0: "row", 1: "token"} for name in traceable.names},
                opset_version=20,
                export_params=False,
                keep_initializers_as_inputs=True,  # or equal weights would be merged
                do_constant_folding=False,
                dynamo=False,
            )
    except Exception as error:  # each architecture fails in its own way
        kind = network.transformer.config.model_type
        cause = str(error).strip().splitlines()[0]
        raise PairsiftError(f"Cannot run {network.checkpoint!r}, a {kind} network, in ONNX Runtime: {cause}") from error
    return onnx.load_from_string(buffer.getvalue())


def _fuse(folder: Path) -> None:
    """Replace the graph with ONNX Runtime's optimised one, which would otherwise be most of the time to load it."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED  # suits any processor
    options.optimized_model_filepath = str(folder / FUSED_GRAPH)
    options.add_session_config_entry("session.disable_prepacking", "1")  # this session never runs
    open_session(folder / GRAPH, options)
    (folder / GRAPH).unlink()


def _stored(name: str, weight: np.ndarray, stream: BinaryIO) -> onnx.TensorProto:
    """A large weight goes into the file beside the graph."""
    if weight.nbytes < PAGE_BYTES:
        return onnx.numpy_helper.from_array(weight, name)
    stream.write(bytes(-stream.tell() % PAGE_BYTES))
    place = {"location": WEIGHTS, "offset": stream.tell(), "length": weight.nbytes}
    stream.write(np.ascontiguousarray(weight).data)
    return onnx.TensorProto(
        name=name,
        dims=weight.shape,
        data_type=onnx.helper.np_dtype_to_tensor_dtype(weight.dtype),
        data_location=onnx.TensorProto.EXTERNAL,
        external_data=[onnx.StringStringEntryProto(key=key, value=str(value)) for key, value in place.items()],
    )
