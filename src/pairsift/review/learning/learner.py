"""Adapt a scan's scores to a reviewer's marks."""

import importlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from pairsift.core.tasks import TASKS
from pairsift.features.siblings import telling_parts, word_idf
from pairsift.models.correction import PRIORS, Traits, as_log_odds, fit_correction
from pairsift.review.learning.doubts import doubts
from pairsift.review.learning.placing import NOWHERE, Placer
from pairsift.review.learning.pool import Pool, chance_columns
from pairsift.review.learning.relations import Effect, Relations
from pairsift.review.learning.sheet_scores import chances_in_sheet


@dataclass(frozen=True)
class Adapted:
    """What some marks make of a scan. Pairs keep the index that they have in the pool."""

    every_pair: pd.DataFrame  # the pool's, with `model_score`; the unmarked have adapted labels and chances
    is_marked: np.ndarray
    doubtful: pd.DataFrame  # the rows of the marks that disagree with the rest, with `suggested_label`; worst first
    marks_used: int

    @property
    def pairs(self) -> pd.DataFrame:
        """The unmarked candidates, best first."""
        return self.every_pair[~self.is_marked].sort_values("score", ascending=False, kind="stable")

    @property
    def left(self) -> float:
        """How many of the unmarked candidates are expected to be conflicts, or in a tracker duplicates."""
        return float(self.every_pair["score"][~self.is_marked].sum())


@dataclass(frozen=True)
class _LabelFit:
    """What the marks teach about one label."""

    chances: np.ndarray  # by candidate
    held_out: np.ndarray  # by mark: the chance that the other marks give its pair
    doubts: np.ndarray


class Learner:
    """Open it once for a scan, and call `adapt` after each mark. One thread may use it at a time."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self._prior = PRIORS[pool.task]

    @classmethod
    def open(cls, folder: Path) -> Self:
        """The learner for the last scan into an output folder. It runs no network, and writes nothing."""
        learner = cls(Pool.open(folder))
        # The slow work is done now, so that no mark has to wait for it.
        _ = learner._placer, learner._traits, importlib.import_module("cleanlab.filter")
        return learner

    def adapt(self, marks: pd.DataFrame) -> Adapted:
        """The result depends on `marks` alone, which are all the present ones, as `reviewed_rows` gives them."""
        pairs = self.pool.pairs.assign(model_score=self.pool.pairs["score"])
        unchanged = Adapted(pairs, np.full(len(pairs), False), marks.head(0).assign(suggested_label=""), 0)
        if marks.empty or pairs.empty or (placed := self._placer.place(marks)).empty:
            return unchanged

        marked_traits = self._traits_of_marks(placed)
        columns = chance_columns(self.pool.task)
        relations = Relations(self.pool, self._placer.marks_by_candidate(placed))
        fits = {label: self._fit(label, placed, marked_traits, relations.effects(label)) for label in columns}
        chances = {columns[label]: fit.chances for label, fit in fits.items()}
        is_marked = self._placer.is_marked(placed)
        adapted = {
            column: pairs[column].where(is_marked, values)
            for column, values in {"label": self._labels(fits), **chances}.items()
        }
        return Adapted(
            every_pair=pairs.assign(**adapted),
            is_marked=is_marked,
            doubtful=self._doubtful(placed, fits)[[*marks.columns, "suggested_label"]],
            marks_used=len(placed),
        )

    def with_texts(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """Some rows of `Adapted.pairs`, with id_a, id_b, text_a and text_b. The texts are not masked."""
        items = self.pool.items
        return pairs.assign(
            **{f"{name}_{side}": items[name].iloc[pairs[side]].array for name in ("id", "text") for side in "ab"}
        )

    def _fit(self, label: str, placed: pd.DataFrame, marked_traits: Traits, effects: list[Effect]) -> _LabelFit:
        given = self.pool.pairs[chance_columns(self.pool.task)[label]].to_numpy(float)
        candidates = placed["candidate"].to_numpy()
        is_candidate = candidates != NOWHERE
        positive = (placed["mark"] == label).to_numpy()
        expected = np.sum([effect.expected * effect.extent for effect in effects], axis=0)
        learnt = np.column_stack([effect.deviation * effect.extent for effect in effects])

        # A pair that is no longer a candidate, or never was, has only the score that its row shows.
        in_sheet = chances_in_sheet(placed, label, self.pool.task)
        marked_odds = as_log_odds(np.where(is_candidate, given[candidates], in_sheet))
        marked_odds += is_candidate * expected[candidates]
        marked_traits = marked_traits.with_general(is_candidate[:, None] * learnt[candidates])
        correction, held_out_shifts = fit_correction(marked_traits, marked_odds, positive)

        log_odds = as_log_odds(given) + expected
        corrected = log_odds + correction.shifts(self._traits.with_general(learnt), log_odds)
        # One requirement said twice is a duplicate, whatever the marks on other pairs.
        is_certain = self._placer.is_copy & (self.pool.task == "conflicts")
        return _LabelFit(
            chances=np.where(is_certain, given, expit(corrected)),
            held_out=expit(marked_odds + held_out_shifts),
            doubts=doubts(positive, marked_odds, held_out_shifts),
        )

    def _labels(self, fits: dict[str, _LabelFit]) -> pd.Series:
        """A pair keeps the model's label unless the marks move a chance across a threshold."""
        pairs, task = self.pool.pairs, TASKS[self.pool.task]
        labels = pd.Series(task.negative, pairs.index)
        was_found = pairs["label"] != task.negative
        for label, threshold in reversed(self.pool.thresholds.items()):
            scored_as = label if label in fits else task.labels[0]  # a related report is a less likely duplicate
            fit, given = fits[scored_as], pairs[chance_columns(task.name)[scored_as]]
            is_kept = (pairs["label"] == label) & (fit.chances >= given.clip(upper=threshold))
            is_reached = (fit.chances >= threshold) & ((given < threshold) | (was_found & (scored_as != label)))
            labels = labels.mask(is_kept | is_reached, label)
        return labels

    def _doubtful(self, placed: pd.DataFrame, fits: dict[str, _LabelFit]) -> pd.DataFrame:
        held_out = pd.DataFrame({label: fit.held_out for label, fit in fits.items()})
        held_out[TASKS[self.pool.task].negative] = 1 - held_out.sum(axis=1)
        table = placed.assign(
            suggested_label=held_out.idxmax(axis=1).array, doubt=np.max([fit.doubts for fit in fits.values()], axis=0)
        )
        doubtful = table[(table["doubt"] > 0) & (table["suggested_label"] != table["mark"])]
        return doubtful.sort_values("doubt", ascending=False, kind="stable")

    def _traits_of_marks(self, placed: pd.DataFrame) -> Traits:
        """A mark on a pair that is no candidate teaches through the texts that it remembers."""
        candidates = placed["candidate"].to_numpy()
        known = self._traits.rows(candidates[candidates != NOWHERE])
        others = placed[candidates == NOWHERE]
        if others.empty:
            return known
        present = self.pool.items["text"]
        texts = [
            cell if position == NOWHERE else present.iloc[position]
            for side in "ab"
            for position, cell in zip(others[side], others[f"text_{side}"], strict=True)
        ]
        a, b = np.arange(len(texts)).reshape(2, -1)
        remembered = Traits.of(telling_parts(texts, self.pool.task), a, b, self._idf, self._prior)
        stacked = replace(
            known,
            general=np.vstack([known.general, remembered.general]),
            wording=sparse.vstack([known.wording, remembered.wording], format="csr"),
        )
        mark_of_row = np.argsort(candidates == NOWHERE, kind="stable")
        return stacked.rows(np.argsort(mark_of_row))

    @cached_property
    def _placer(self) -> Placer:
        return Placer(self.pool)

    @cached_property
    def _parts(self) -> list[str]:
        return telling_parts(self.pool.items["text"], self.pool.task)

    @cached_property
    def _idf(self) -> np.ndarray:
        return word_idf(self._parts)

    @cached_property
    def _traits(self) -> Traits:
        a, b = (self.pool.pairs[side].to_numpy(int) for side in "ab")
        return Traits.of(self._parts, a, b, self._idf, self._prior)
