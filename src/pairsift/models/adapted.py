"""The bundled model for conflicts as one of the models that training compares: as it is, and with a correction."""

from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from pairsift.core.errors import PairsiftError
from pairsift.core.pairs import distinct_texts, index_texts
from pairsift.features.siblings import WORDING_TRAITS, telling_parts, word_idf
from pairsift.models.calibration import Calibration
from pairsift.models.cascade import Cascade
from pairsift.models.correction import LEAST_CHANCE, PRIORS, Correction, Prior, Traits, as_log_odds, fit_correction
from pairsift.models.judge import BundledJudge
from pairsift.models.scorer import Arrays, Context, HeldOut, Scorer, TrainingData


class Bundled(Scorer):
    """It learns nothing, and so shows whether the others have gained anything."""

    judge: BundledJudge

    def fit(self, data: TrainingData) -> HeldOut:
        self.start()
        return HeldOut(data.validation, self.logits(data.validation, data.context))

    def start(self) -> None:
        """Become the bundled model."""
        if self.task.name != "conflicts":
            raise PairsiftError(f"The models bundled and adapted are for conflicts, not for {self.task.name}.")
        self.judge = BundledJudge()

    def own_calibration(self) -> Calibration:
        """The bundled one. Labelled pairs are seldom like a scan's candidates, so a new fit could flood a scan."""
        has_negative = self.task.negative in self.labels
        return Calibration(
            1.0, [0.0] * len(self.labels), self.judge.model.calibration.threshold if has_negative else None
        )

    def logits(self, pairs: pd.DataFrame, context: Context) -> np.ndarray:
        predicted = self.judge.model.predict(pairs, context)
        chances = predicted[[f"p_{label}" for label in self.labels]].to_numpy(copy=True)
        if self.task.negative in self.labels:  # a label that the user does not tell apart counts as neutral
            chances[:, -1] = 1 - chances[:, :-1].sum(axis=1)
        return np.log(chances.clip(min=LEAST_CHANCE**2))

    def save(self, folder: Path) -> Arrays:
        self.judge.save(folder / "judge")
        return {}

    def restore(self, folder: Path, arrays: Arrays) -> None:
        self.judge = BundledJudge(folder / "judge")


class Adapted(Bundled):
    """The bundled model with the correction that a scan learns from marks. It keeps weights, and no text."""

    prior: Prior = PRIORS["conflicts"]
    idf: np.ndarray
    corrections: list[Correction]  # for each label but the last

    def fit(self, data: TrainingData) -> HeldOut:
        self.start()
        train = data.train[data.train["origin"] != "augmented"].sort_values("pair_id")
        self.learn(train, data.context)
        held_out = HeldOut(data.validation, self.logits(data.validation, data.context))
        self.learn(pd.concat([train, data.validation]).sort_values("pair_id"), data.context)
        return held_out

    def learn(self, rows: pd.DataFrame, context: Context) -> np.ndarray:
        """Fit the correction to labelled pairs. Each one's logits are returned as the others alone teach them."""
        self.idf = word_idf(telling_parts(context or distinct_texts(rows), self.task.name))
        traits, logits = self._traits(rows), super().logits(rows, context)
        self.corrections = []
        for number, log_odds in enumerate(_log_odds_by_label(logits)):
            correction, held_out_shifts = fit_correction(traits, log_odds, self.classes(rows) == number)
            self.corrections.append(correction)
            logits[:, number] += held_out_shifts
        return logits

    def logits(self, pairs: pd.DataFrame, context: Context) -> np.ndarray:
        traits, logits = self._traits(pairs), super().logits(pairs, context)
        for number, log_odds in enumerate(_log_odds_by_label(logits)):
            logits[:, number] += self.corrections[number].shifts(traits, log_odds)
        return logits

    def save(self, folder: Path) -> Arrays:
        wording = np.stack([correction.wording for correction in self.corrections])
        used = np.flatnonzero(wording.any(axis=0))
        return super().save(folder) | {
            "prior": np.array(astuple(self.prior), float),
            "idf": self.idf,
            "general": np.stack([correction.general for correction in self.corrections]),
            "wording/columns": used,
            "wording/weights": wording[:, used],
        }

    def restore(self, folder: Path, arrays: Arrays) -> None:
        super().restore(folder, arrays)
        self.prior = Prior(*arrays["prior"].tolist())
        self.idf = arrays["idf"]
        wording = np.zeros((len(arrays["general"]), WORDING_TRAITS), np.float32)
        wording[:, arrays["wording/columns"]] = arrays["wording/weights"]
        self.corrections = list(map(Correction, arrays["general"], wording))

    def _traits(self, pairs: pd.DataFrame) -> Traits:
        texts, a, b = index_texts(pairs)
        return Traits.of(telling_parts(texts, self.task.name), a, b, self.idf, self.prior)


def cascade_of(scorer: Scorer) -> Cascade | None:
    """The networks that a model is, or that it corrects."""
    inner = scorer.judge.model.scorer if isinstance(scorer, Bundled) else scorer
    return inner if isinstance(inner, Cascade) else None


def _log_odds_by_label(logits: np.ndarray) -> np.ndarray:
    """A row for each label but the last."""
    return as_log_odds(softmax(logits, axis=1)[:, :-1]).T
