"""The default model for stories: a sentence encoder tuned to put the two texts of a positive pair together."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from pairsift.cache import code_version
from pairsift.models.checkpoints import fingerprint
from pairsift.models.hardware import device
from pairsift.models.linear import View
from pairsift.models.scorer import Arrays, Context, HeldOut, Lesson, Scorer
from pairsift.models.similarity import SimilarityScorer, indexed
from pairsift.models.training import History, fit_network
from pairsift.models.transformer import Transformer
from pairsift.search.neighbours import Space


class BiEncoder(SimilarityScorer):
    network: Transformer
    out_of_fold = Scorer.out_of_fold  # its features have seen the labels, so each fold needs a new fit

    def fit(self, lesson: Lesson) -> HeldOut:
        self.study(lesson.train, None)
        history = self._tune(lesson)
        # The tuned cosine is too good to be true on the rows that it was tuned on.
        return replace(self.fit_heads(lesson.validation, lesson), history=history)

    def views(self, pairs: pd.DataFrame, context: Context) -> list[View]:
        texts, a, b = indexed(pairs)
        tuned = Space(self.network.run(texts)).paired(a, b)
        return [View("cosines", np.column_stack([tuned, self.cosines(pairs, ["embedding", "words", "characters"])]))]

    def save(self, folder: Path) -> Arrays:
        self.network.save(folder / "tuned")
        return super().save(folder)

    def restore(self, folder: Path, arrays: Arrays) -> None:
        super().restore(folder, arrays)
        self.network = Transformer(str(folder / "tuned"), self.options.bi_encoder.max_tokens)

    def _tune(self, lesson: Lesson) -> History:
        options = self.options.bi_encoder
        torch.manual_seed(lesson.seed)
        self.network = Transformer(options.checkpoint, options.max_tokens)
        self.network.lighten()
        train, stopping = (
            rows.loc[rows["label"] != self.task.negative, ["text_a", "text_b", "group"]]
            for rows in (lesson.train, lesson.validation)
        )

        def batch_loss(batch: np.ndarray) -> Tensor:
            rows = train.iloc[batch]
            tokens = self.network.tokenize([*rows["text_a"], *rows["text_b"]])
            # In chunks by length. Bucketing the pairs themselves would make each one's negatives as long as it is.
            order = np.argsort([len(row.ids) for row in tokens], kind="stable")
            chunks = [
                self.network([tokens[index] for index in chunk]) for chunk in np.array_split(order, 4) if len(chunk)
            ]
            return self._loss(torch.cat(chunks)[np.argsort(order)], rows)

        def validation_loss() -> float:
            rows = stopping.iloc[:4096]
            return self._loss(torch.from_numpy(self.network.run([*rows["text_a"], *rows["text_b"]])), rows).item()

        key = (fingerprint(options.checkpoint), code_version("models/bi_encoder.py"), train, stopping)
        return fit_network(self.network, np.zeros(len(train)), batch_loss, validation_loss, options, lesson.seed, key)

    def _loss(self, vectors: Tensor, rows: pd.DataFrame) -> Tensor:
        """Each text must pick its partner out of the batch, where other rows of its group do not count."""
        groups = torch.tensor(rows["group"].to_numpy(), device=vectors.device)
        own = torch.arange(len(rows), device=vectors.device)
        with torch.autocast(device().type, enabled=False):
            first, second = vectors.chunk(2)
            scores = first @ second.T / self.options.bi_encoder.temperature
            scores = scores.masked_fill((groups[:, None] == groups) & (own[:, None] != own), -torch.inf)
            return (cross_entropy(scores, own) + cross_entropy(scores.T, own)) / 2
