"""Where the benchmarks of language models exchange their files."""

import logging
import os
from pathlib import Path

from pairsift.llm.options import LlmOptions
from pairsift.llm.usage import Usage


def batch_options(name: str) -> LlmOptions:
    """The default settings, with the folder `name` under BATCHES and the model that LLM names."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("pairsift.llm").setLevel(logging.INFO)
    folder = Path(os.environ.get("BATCHES", "data/batches")) / name
    return LlmOptions(model=os.environ.get("LLM", "large-model"), batch=str(folder))


def is_answered(usage: Usage) -> bool:
    """Whether to score: at least one answer has come. The notice, which is logged, counts any that are missing."""
    return usage.unanswered < usage.requests
