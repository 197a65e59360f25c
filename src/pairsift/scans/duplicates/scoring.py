"""Score and label each query's candidates, in the same way for a whole scan and for one new report."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.progress import progress
from pairsift.models.classifier import Classifier
from pairsift.models.ranker import Adaptation, Ranker, adaptation_sizes
from pairsift.models.report_encoder import ReportEncoder
from pairsift.models.storage import bundled_ranker
from pairsift.scans.duplicates.approximate import search_for
from pairsift.scans.duplicates.history import duplicated_before, in_filing_order, is_linked
from pairsift.scans.duplicates.index import Index
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.scans.duplicates.reasons import EVIDENCE
from pairsift.scans.duplicates.recall import RANKS
from pairsift.scans.duplicates.roots import NO_REPORT, Roots
from pairsift.scans.scores import model_probabilities

QUERIES_PER_BLOCK = 1024
RELATED_TO_A_LINE = 0.1  # one line says so little that even a report on something else scores several hundredths
Model = Ranker | Classifier | None  # a pair model scores the bundled ranker's best candidates again


class Thresholds(NamedTuple):
    """The scores from which a pair has each label."""

    duplicate: float
    related: float

    def labels(self, scores: pd.Series) -> np.ndarray:
        return np.select([scores >= self.duplicate, scores >= self.related], ["duplicate", "related"], "neutral")


class Scoring:
    """A model and the settings with which it is used."""

    def __init__(self, options: DuplicateOptions, model: Model) -> None:
        self.options = options
        self.ranker = model if isinstance(model, Ranker) else bundled_ranker()
        self.pair_model = None if isinstance(model, Ranker) else model
        self.encoder = ReportEncoder(options.encoder) if options.encoder else self.ranker.encoder
        if not options.multilingual:
            self.encoder = ReportEncoder(self.encoder.english)

    def thresholds(self, reports: int, is_typed_line: bool = False) -> Thresholds:
        """The settings' thresholds, or else the ranker's for a tracker of this size."""
        duplicate, related = self.ranker.thresholds_for(reports)
        related = max(related, RELATED_TO_A_LINE) if is_typed_line else related
        return Thresholds(self.options.threshold or duplicate, self.options.related_threshold or related)

    def usable_links(self, history: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
        """Those of the `known` links that the settings let a ranking use."""
        if not self.options.learn_from_links:
            return known.head(0)
        if not self.options.within_trackers:
            return known
        trackers = history["tracker"].array
        return known[np.asarray(trackers[known["newer"]] == trackers[known["older"]])]

    def teaching_reports(self, index: Index) -> np.ndarray:
        """The linked reports, from the first, to whose links the ranker adapts."""
        linked = np.unique(self.usable_links(index.history, index.links)["newer"])
        return linked[: max(adaptation_sizes(len(linked)), default=0)]

    def adaptations(self, index: Index, only_last: bool = False) -> list[Adaptation]:
        """The ranker's weights after more and more of the tracker's links."""
        teaching = self.teaching_reports(index)
        if not len(teaching):
            return []
        table = pd.concat(self.filed_candidates(index, teaching), ignore_index=True)
        table = table.assign(same_bug=is_linked(table, index.links))
        sizes = adaptation_sizes(len(teaching))
        return [self.ranker.adapted(table, teaching[size - 1]) for size in (sizes[-1:] if only_last else sizes)]

    def filed_candidates(self, index: Index, rows: np.ndarray) -> Iterator[pd.DataFrame]:
        """The candidates of the reports in these rising `rows`, with their features, a block at a time."""
        search = search_for(index, len(rows))
        with progress("comparing", len(rows)) as bar:
            for start in range(0, len(rows), QUERIES_PER_BLOCK):
                queries = index.filed_queries(rows[start : start + QUERIES_PER_BLOCK], self.options.within_trackers)
                candidates = search.nearest(queries, self.options.candidates)
                yield self.with_link_feature(index, index.features(queries, candidates))
                bar.update(len(queries.position))

    def with_link_feature(self, index: Index, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(duplicated_before=duplicated_before(table, self.usable_links(index.history, index.links)))

    def best(
        self, table: pd.DataFrame, adaptations: list[Adaptation], roots: Roots, count: int, excluded: int = NO_REPORT
    ) -> pd.DataFrame:
        """Each query's best `count` candidates, with their `score` and the features that reasons draw on.

        `older` is now the root of the report that was `matched`.
        """
        scores = self.ranker.scores(table, adaptations)
        root = roots.of(table["older"].to_numpy(), table["newer"].to_numpy(), excluded)
        ranked = best_first(table[["newer", *EVIDENCE]].assign(score=scores, matched=table["older"], older=root))
        return ranked.drop_duplicates(["newer", "older"]).groupby("newer").head(count)

    def rescored(self, best: pd.DataFrame, newer_texts: pd.Series, history: pd.DataFrame) -> pd.DataFrame:
        """The same rows with the `score` and `label` of the pair model. `newer_texts` has one for each row."""
        assert self.pair_model is not None
        texts = pd.DataFrame({"text_a": newer_texts.array, "text_b": history["text"].iloc[best["older"]].array})
        context = history["text"].tolist()
        predicted = model_probabilities(self.pair_model, texts.set_axis(best.index), context, "duplicate")
        # A model's threshold is tuned on pairs as likely as a report's best candidate. The others are several times
        # less often right, so each must be more likely than not, and related in the ranker's eyes.
        is_doubtful = (predicted["score"] < 0.5) | (best["score"] < self.thresholds(len(history)).related)
        is_long_shot = best["newer"].duplicated() & is_doubtful
        # The model overrates a long shot, which the slightest lift from a reviewer's marks would then make a finding.
        scores = predicted["score"].mask(is_long_shot, np.minimum(predicted["score"], best["score"]))
        return best_first(best.assign(score=scores, label=predicted["label"].mask(is_long_shot, "neutral")))


def score_candidates(
    reports: pd.DataFrame,
    options: DuplicateOptions,
    model: Model = None,
    top: int | None = None,
    since: pd.Timestamp | None = None,
) -> pd.DataFrame:
    """The best earlier candidates of each report, or of each filed from `since` on; best first.

    `newer` and `older` are positions in `in_filing_order(reports)`. The other columns are `label` and
    those that `Scoring.best` names. Each report has at least `top` rows, if so many came before it.
    """
    scoring = Scoring(options, model)
    return score_index(Index.of(in_filing_order(reports), scoring.encoder), scoring, top, since)


def score_index(index: Index, scoring: Scoring, top: int | None, since: pd.Timestamp | None = None) -> pd.DataFrame:
    """`score_candidates` for reports that are already indexed."""
    history = index.history
    count = max(scoring.options.model_candidates if scoring.pair_model else max(RANKS), top or 0)
    adaptations = scoring.adaptations(index)
    roots = Roots(history, scoring.usable_links(history, index.links))
    blocks = scoring.filed_candidates(index, _checked_rows(history, since))
    scored = best_first(pd.concat([scoring.best(block, adaptations, roots, count) for block in blocks]))
    if scoring.pair_model:
        return scoring.rescored(scored, history["text"].iloc[scored["newer"]], history)
    return scored.assign(label=scoring.thresholds(len(history)).labels(scored["score"]))


def best_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values(["score", "newer", "older"], ascending=[False, True, True], ignore_index=True)


def _checked_rows(history: pd.DataFrame, since: pd.Timestamp | None) -> np.ndarray:
    """The first report is always among them. It has no candidates, and so an empty result still has its columns."""
    if since is None:
        return history.index.to_numpy()
    if history["created"].isna().all():
        raise PairsiftError("--since needs the date of each report, and the input has none.")
    start = since.tz_convert(None) if since.tz else since
    is_recent = history["created"].ffill().bfill() >= start  # an undated report goes with its neighbour
    return np.union1d([0], np.flatnonzero(is_recent))
