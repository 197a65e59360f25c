"""Replay a training step on a GPU, which otherwise spends most of its time waiting for Python to launch kernels."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor

Inputs = dict[str, Tensor]
Shapes = tuple[torch.Size, ...]
log = logging.getLogger(__name__)


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: Inputs  # a replay reads these very tensors
    output: Tensor  # and writes this one


class Replayed:
    """Calls `step`, and records it as a CUDA graph for each shape of inputs that comes a second time.

    Any other tensor that `step` reads or writes must stay where it is, and its output holds only until the next call.
    A step in which Python waits for the GPU, as DeBERTa's does, cannot be recorded, and is simply called.
    """

    def __init__(self, step: Callable[[Inputs], Tensor]) -> None:
        torch.cuda.empty_cache()  # what earlier fits left cannot be freed during a recording
        self.step = step
        self.recordings: dict[Shapes, _Recording] = {}
        self._seen: set[Shapes] = set()
        self._can_record = True
        self._stream = torch.cuda.Stream()  # the default one cannot be recorded
        self._memory = torch.cuda.graph_pool_handle()  # the recordings run one at a time, so they can share it

    def __call__(self, inputs: Inputs) -> Tensor:
        shapes = tuple(tensor.shape for tensor in inputs.values())
        if shapes in self._seen and shapes not in self.recordings and self._can_record:
            try:
                self.recordings[shapes] = self._record(inputs)
            except RuntimeError as error:
                log.debug("Training goes on without CUDA graphs: %s", error)
                self._can_record = False
        self._seen.add(shapes)
        if shapes not in self.recordings:
            with self._on_own_stream():
                return self.step(inputs)

        recording = self.recordings[shapes]
        for name, tensor in inputs.items():
            recording.inputs[name].copy_(tensor)
        recording.graph.replay()
        return recording.output

    def _record(self, inputs: Inputs) -> _Recording:
        graph = torch.cuda.CUDAGraph()
        with self._on_own_stream():  # `torch.cuda.graph` would also empty the allocator's cache each time
            graph.capture_begin(self._memory)
            try:
                with _refusing_to_wait():
                    output = self.step(inputs)
            finally:
                graph.capture_end()
        return _Recording(graph, inputs, output)

    @contextmanager
    def _on_own_stream(self) -> Iterator[None]:
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            yield
        torch.cuda.current_stream().wait_stream(self._stream)


@contextmanager
def _refusing_to_wait() -> Iterator[None]:
    """Have torch raise before Python waits for the GPU, which in a recording would leave CUDA in a broken state."""
    with warnings.catch_warnings(action="ignore"):  # that this mode is a prototype
        torch.cuda.set_sync_debug_mode("error")
        try:
            yield
        finally:
            torch.cuda.set_sync_debug_mode("default")
