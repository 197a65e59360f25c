"""The bundled model for conflicts: a small cross-encoder screens every pair, and a large one judges those that pass."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import log_softmax, logsumexp, softmax

from pairsift.core.pairs import distinct_texts, text_pairs
from pairsift.encoders.pretrained import FrozenNetwork
from pairsift.features.passages import passage_pairs
from pairsift.features.quantities import in_units_of
from pairsift.features.ranks import neighbour_ranks
from pairsift.models.cross_encoder import pair_logits
from pairsift.models.gate import Gate
from pairsift.models.heads import FeatureSet, apply_heads, fit_heads, logistic_regression
from pairsift.models.negatives import without_easy_negatives
from pairsift.models.scorer import Arrays, Context, HeldOut, Scorer, TrainingData, under_prefix, with_prefix

JUDGE_HARD_SHARE = 0.8  # of the judge's negatives, those that the screen scores highest
LEAST_TURNED_AWAY = 5  # positives, for the pairs that the gate turns away to get a head of their own
LONGEST_PAIR = 1200  # characters; the networks may not read to the end of a longer one
LONGEST_PASSAGE = 400
log = logging.getLogger(__name__)


class Cascade(Scorer):
    retriever: FrozenNetwork  # a sentence encoder under which positives are close; a scan finds candidates with it
    screen: FrozenNetwork
    judge: FrozenNetwork
    gate: Gate
    heads: Arrays

    def fit(self, data: TrainingData) -> HeldOut:
        # Only training needs torch.
        from pairsift.models.spaces import Positives, TunedSpace
        from pairsift.models.tuning import fine_tune

        options, negative = self.options.cascade, self.task.negative
        splits = (data.train, data.validation)
        self.retriever = TunedSpace.fit(Positives.of(data, negative), options.retriever).network

        ratio = options.screen.negatives_per_positive
        train, stopping = (without_easy_negatives(rows, negative, ratio, data.seed) for rows in splits)
        log.info("Training the screen on %d pairs", len(train))
        self.screen, _ = fine_tune(self, options.screen, train, stopping, data.seed)

        ratio = options.judge.negatives_per_positive
        train, stopping = (
            without_easy_negatives(rows, negative, ratio, data.seed, self.screen_scores, JUDGE_HARD_SHARE)
            for rows in splits
        )
        log.info("Training the judge on %d pairs", len(train))
        self.judge, history = fine_tune(self, options.judge, train, stopping, data.seed)

        ranks = self._ranks_in_own_lists(data.validation, pd.concat(splits))
        return HeldOut(data.validation, self._fit_gate_and_heads(data.validation, ranks), history)

    def logits(self, pairs: pd.DataFrame, context: Context) -> np.ndarray:
        """With the whole list as `context`, the pairs of near neighbours count as likelier than others."""
        ranks = neighbour_ranks(pairs, context, self.retriever) if context else None
        pairs = self._as_read(pairs)
        screened = log_softmax(self.screen_logits(pairs), axis=1)
        feature_sets = self._feature_sets(pairs, screened, self.gate.passes(_log_odds(screened), ranks))
        logits = apply_heads(self.heads, feature_sets, len(self.labels))
        if ranks is not None:
            logits[:, -1] -= self.gate.log_prior(ranks)
        return logits

    def screen_scores(self, pairs: pd.DataFrame) -> np.ndarray:
        """The screen's probability that each pair is not negative."""
        return 1 - softmax(self.screen_logits(pairs), axis=1)[:, -1]

    def screen_logits(self, pairs: pd.DataFrame) -> np.ndarray:
        return pair_logits(self.screen, pairs, self.options.cascade.screen.both_orders)

    def save(self, folder: Path) -> Arrays:
        self.retriever.save(folder / "retriever")
        self.screen.save(folder / "screen")
        self.judge.save(folder / "judge")
        return with_prefix("head", self.heads) | with_prefix("gate", self.gate.arrays())

    def restore(self, folder: Path, arrays: Arrays) -> None:
        options = self.options.cascade
        self.retriever = FrozenNetwork(str(folder / "retriever"), "encoder", options.retriever.max_tokens)
        self.screen = FrozenNetwork(str(folder / "screen"), "classifier", options.screen.max_tokens)
        self.judge = FrozenNetwork(str(folder / "judge"), "classifier", options.judge.max_tokens)
        self.heads = under_prefix("head", arrays)
        self.gate = Gate.of(under_prefix("gate", arrays))

    def telling_passages(self, a: str, b: str) -> tuple[str, str]:
        """The two texts, or if they are long and the screen sees more in two of their passages, those passages."""
        if len(a) + len(b) <= LONGEST_PAIR:
            return a, b
        options = [(a, b), *passage_pairs(a, b, LONGEST_PASSAGE)]
        logits = self.screen_logits(pd.DataFrame(options, columns=["text_a", "text_b"]))
        first_label = softmax(logits, axis=1)[:, 0]
        return options[first_label.argmax()] if first_label.max() >= 0.5 else (a, b)

    def _fit_gate_and_heads(self, rows: pd.DataFrame, ranks: np.ndarray) -> np.ndarray:
        """Return the rows' logits. A handful of weights on thousands of rows can be calibrated on those same rows.

        The logits lack the prior: labelled rows hold all of a list's far positives, and few of its far negatives.
        """
        pairs = self._as_read(rows)
        screened = log_softmax(self.screen_logits(pairs), axis=1)
        log_odds = _log_odds(screened)
        is_positive = (rows["label"] != self.task.negative).to_numpy()
        self.gate = Gate.fit(log_odds[is_positive], ranks[is_positive], self.options.cascade.screen_recall)

        feature_sets = self._feature_sets(pairs, screened, self.gate.passes(log_odds, ranks))
        every_row = np.full(len(rows), True)
        self.heads = fit_heads(feature_sets, self.classes(rows), len(self.labels), every_row, logistic_regression)
        return apply_heads(self.heads, feature_sets, len(self.labels))

    def _as_read(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """The texts as the networks get them. Networks cannot convert units, nor read to the end of any length."""
        texts = [self.telling_passages(a, in_units_of(a, b)) for a, b in text_pairs(pairs)]
        return pd.DataFrame(texts, columns=["text_a", "text_b"])

    def _feature_sets(self, pairs: pd.DataFrame, screened: np.ndarray, passed: np.ndarray) -> list[FeatureSet]:
        judged = np.zeros_like(screened)
        if passed.any():
            logits = pair_logits(self.judge, pairs[passed], self.options.cascade.judge.both_orders)
            judged[passed] = log_softmax(logits, axis=1)
        return [
            FeatureSet("judged", judged, available=passed),
            FeatureSet("turned_away", screened, available=~passed, min_rows=LEAST_TURNED_AWAY),
            FeatureSet("screened", screened),
        ]

    def _ranks_in_own_lists(self, rows: pd.DataFrame, all_rows: pd.DataFrame) -> np.ndarray:
        """The texts of one source are a list, as a scan would meet them."""
        ranks = np.zeros((len(rows), 2))
        for source, positions in rows.groupby("source").indices.items():
            whole_list = distinct_texts(all_rows[all_rows["source"] == source])
            ranks[positions] = neighbour_ranks(rows.iloc[positions], whole_list, self.retriever)
        return ranks


def _log_odds(log_probabilities: np.ndarray) -> np.ndarray:
    """That each pair is not negative."""
    return logsumexp(log_probabilities[:, :-1], axis=1) - log_probabilities[:, -1]
