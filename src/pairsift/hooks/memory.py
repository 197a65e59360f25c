"""Give the memory that one node has freed back to the system, so that the next node's peak does not add to it."""

import pyarrow
from kedro.framework.hooks import hook_impl


class MemoryHooks:
    """pairsift has Arrow use the system's allocator, so this also releases what numpy has freed."""

    @hook_impl
    def before_node_run(self) -> None:
        pyarrow.default_memory_pool().release_unused()
