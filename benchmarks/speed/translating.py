"""Back-translation against plain `generate`, on the same checkpoint, in batches and without beams."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks.augmenters import real_texts
from benchmarks.speed.common import Row, empty_cache, prepare, timed
from benchmarks.speed.quality import compare_means
from pairsift import augment
from pairsift.augmentation.rewriting import TO_ENGLISH, TO_GERMAN, sentence_spans
from pairsift.encoders.checkpoints import GENERATOR, checkpoint_folder
from pairsift.encoders.hardware import device
from pairsift.encoders.pretrained import embed

COUNT = 64
BATCH_SIZE = 32  # nlpaug's


class PlainTranslator:
    """The generator's checkpoint in transformers, in float32."""

    def __init__(self) -> None:
        folder = checkpoint_folder(GENERATOR)
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.network = AutoModelForSeq2SeqLM.from_pretrained(folder).to(device(), torch.float32)

    def round_trip(self, sentences: list[str]) -> list[str]:
        german = self._translate(sentences, TO_GERMAN)
        return self._translate(german, TO_ENGLISH)

    def _translate(self, sentences: list[str], instruction: str) -> list[str]:
        translations = []
        for start in range(0, len(sentences), BATCH_SIZE):
            prompts = [f"{instruction} {sentence}" for sentence in sentences[start : start + BATCH_SIZE]]
            inputs = self.tokenizer(prompts, padding=True, return_tensors="pt").to(device())
            outputs = self.network.generate(**inputs, max_new_tokens=2 * inputs["input_ids"].shape[1])
            translations += self.tokenizer.batch_decode(outputs, skip_special_tokens=True)
        return translations


def back_translate(data: Path) -> Iterator[Row]:
    """Quality is the cosine between a sentence and what came back."""
    requirements = real_texts(data)["requirements"]
    sentences = [text for text in requirements if len(sentence_spans(text, guarded=False)) == 1][:COUNT]
    prepare(GENERATOR)
    translator = PlainTranslator()
    timed(lambda: our_round_trip(sentences[:1]))  # converts and loads our copy
    timed(lambda: translator.round_trip(sentences[:1]))

    ours = timed(lambda: our_round_trip(sentences))
    peer = timed(lambda: translator.round_trip(sentences))
    our_cosines, peer_cosines = _cosines(sentences, ours.result), _cosines(sentences, peer.result)
    quality = compare_means("cosine", our_cosines, peer_cosines, higher_is_better=True)
    note = f"{len(sentences) / ours.seconds:.1f} sentences/s"
    yield Row("back-translate: generate", 3, ours.seconds, peer.seconds, quality, note)


def our_round_trip(sentences: list[str]) -> list[str]:
    """A sentence that comes back unchanged has no variant, and stands for itself."""
    variants = augment(sentences, "back_translation", n=1, guarded=False)
    return [found[0] if found else sentence for sentence, found in zip(sentences, variants, strict=True)]


def _cosines(sentences: list[str], returned: list[str]) -> np.ndarray:
    with empty_cache():
        return (embed(sentences) * embed(returned)).sum(axis=1)
