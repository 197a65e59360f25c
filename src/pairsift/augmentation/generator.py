"""Runs a sequence-to-sequence checkpoint. Each distinct sentence goes through it once, ever."""

import functools
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from pairsift.core.errors import PairsiftError
from pairsift.encoders.checkpoints import checkpoint_folder, fingerprint
from pairsift.storage.cache import JSON, cached_map, code_version, digest
from pairsift.storage.resources import made_once, resources_dir

_CONVERTING_CODE = ("augmentation/conversion.py", "augmentation/smoothing.py", "augmentation/quantisation.py")
_PADDED_WIDTHS = (24, 64, 128)  # in tokens
_BEAMS_PER_BATCH = 64
log = logging.getLogger(__name__)


def prepare(checkpoint: str) -> Path:
    """The folder of a checkpoint's 8-bit copy, which the first call makes."""
    folder = resources_dir() / "generators" / digest(fingerprint(checkpoint), code_version(*_CONVERTING_CODE))
    return made_once(folder, functools.partial(_convert, checkpoint))


def _convert(checkpoint: str, folder: Path) -> None:
    from pairsift.augmentation.conversion import convert

    log.info("Converting %s for CTranslate2, once", checkpoint)
    try:
        convert(checkpoint_folder(checkpoint), folder)
    except Exception as error:  # loaders of weights, settings and tokenizers share no base class
        raise PairsiftError(f"Cannot load {checkpoint!r} as a text generator: {error}") from error


def transform(sentences: Iterable[str], checkpoint: str, instruction: str, beams: int) -> list[list[str]]:
    """The `beams` best outputs for each sentence, best first. Only T5 checkpoints are given the instruction.

    Beam search draws no random numbers, so every seed shares these results. An output that never ends is left out,
    and a sentence longer than the last width has none.
    """
    folder = prepare(checkpoint)

    def compute(uncached: list[str]) -> list[list[str]]:
        return _load(folder, checkpoint).generate(uncached, instruction, beams)

    key = (folder.name, instruction, beams, code_version("augmentation/generator.py"))
    activity = instruction.rstrip(":").lower()
    return cached_map(key, sentences, compute, JSON, activity)


@dataclass(frozen=True)
class _Generator:
    translator: Any
    tokenizer: Any
    takes_instructions: bool

    @property
    def end_token(self) -> str:
        return self.tokenizer.eos_token or self.tokenizer.sep_token

    def generate(self, sentences: list[str], instruction: str, beams: int) -> list[list[str]]:
        prompts = [f"{instruction} {sentence}" if self.takes_instructions else sentence for sentence in sentences]
        sources = [[*self.tokenizer.tokenize(prompt), self.end_token] for prompt in prompts]
        outputs: list[list[str]] = [[] for _ in sentences]
        batch_size = max(1, _BEAMS_PER_BATCH // beams)
        for narrower, width in pairwise((0, *_PADDED_WIDTHS)):
            fitting = [index for index, source in enumerate(sources) if narrower < len(source) <= width]
            for start in range(0, len(fitting), batch_size):
                batch = fitting[start : start + batch_size]
                found = self._beam_search([sources[index] for index in batch], width, beams)
                for index, texts in zip(batch, found, strict=True):
                    outputs[index] = texts
        return outputs

    def _beam_search(self, sources: list[list[str]], width: int, beams: int) -> list[list[str]]:
        # Padding shifts 8-bit scores. A last row of the full width, told to end at once, fixes the padding, so that an
        # output never depends on the rest of its batch.
        padding_row = [self.end_token] * width
        length_limit = 2 * width
        *results, _ = self.translator.translate_batch(
            [*sources, padding_row],
            target_prefix=[None] * len(sources) + [[self.end_token]],
            beam_size=beams,
            num_hypotheses=beams,
            max_decoding_length=length_limit,
            disable_unk=True,
        )
        return [
            [self._text(tokens) for tokens in result.hypotheses if len(tokens) < length_limit] for result in results
        ]

    def _text(self, tokens: list[str]) -> str:
        return self.tokenizer.convert_tokens_to_string(tokens).strip()


@functools.lru_cache(maxsize=3)  # two translators and a paraphraser
def _load(folder: Path, checkpoint: str) -> _Generator:
    import ctranslate2
    import torch
    from transformers import AutoConfig, AutoTokenizer

    source = checkpoint_folder(checkpoint)
    return _Generator(
        translator=ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=torch.get_num_threads()),
        tokenizer=AutoTokenizer.from_pretrained(source),
        takes_instructions=AutoConfig.from_pretrained(source).model_type == "t5",
    )
