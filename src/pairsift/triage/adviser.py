"""A language model's opinion on the matches of one query at a time."""

import threading
from collections import deque
from dataclasses import replace

import pandas as pd

from pairsift.llm.duplicates import DUPLICATES
from pairsift.llm.exit_status import note_unanswered
from pairsift.llm.options import LlmOptions
from pairsift.scans.duplicates.second_opinion import agreements, combine, pick_originals
from pairsift.triage.queries import QUERY_ID, Candidate, Query

UNANSWERED_NOTE = "The language model gave no answer, so this is the local score."
REMEMBERED_PICKS = 200


class Adviser:
    """All its queries share one budget, and one record of the model's picks. Several threads may use it at once."""

    def __init__(self, llm: LlmOptions, threshold: float | None) -> None:
        self._llm = llm
        self._threshold = threshold
        self._tokens_left = llm.budget
        self._agreements: deque[float] = deque(maxlen=REMEMBERED_PICKS)
        self._lock = threading.Lock()

    def reconsider(self, query: Query, candidates: list[Candidate]) -> list[Candidate]:
        """The same candidates, best first, with new scores and reasons if the local model was unsure of them."""
        if not candidates:
            return []
        reports = pd.DataFrame(
            {
                "id": [*(each.report.id for each in candidates), QUERY_ID],
                "text": [*(each.report.text for each in candidates), query.text],
                "created": pd.to_datetime([*(each.report.created for each in candidates), query.created], utc=True),
            }
        )
        scored = pd.DataFrame(
            [(len(candidates), row, each.match.score, each.match.label) for row, each in enumerate(candidates)],
            columns=["newer", "older", "score", "label"],
        )
        verdicts = self._verdicts(reports, scored)
        if verdicts is None:
            note_unanswered()
            return [_changed(each, reason=f"{UNANSWERED_NOTE} {each.match.reason}".strip()) for each in candidates]
        reconsidered = []
        for row in combine(scored, verdicts, self._threshold, self._llm.weight).itertuples():
            candidate = candidates[row.older]
            reason = f"{row.reason} {candidate.match.reason}".strip()
            reconsidered.append(_changed(candidate, score=row.score, label=row.label, reason=reason))
        return reconsidered

    def _verdicts(self, reports: pd.DataFrame, scored: pd.DataFrame) -> pd.DataFrame | None:
        """A query sets aside what it may cost, and gives back the rest."""
        most_tokens = DUPLICATES.request_tokens(self._llm) + self._llm.answer_tokens
        with self._lock:
            allowance = max(0, min(self._tokens_left, most_tokens))
            self._tokens_left -= allowance
            earlier = list(self._agreements)
        verdicts, usage = pick_originals(reports, scored, self._llm.model_copy(update={"budget": allowance}), earlier)
        with self._lock:
            self._tokens_left += allowance - usage.tokens
            self._agreements.extend(agreements(verdicts))
        return None if usage.unanswered else verdicts


def _changed(candidate: Candidate, **changes: str | float) -> Candidate:
    match = replace(candidate.match, **changes)  # type: ignore[arg-type]
    return Candidate(replace(match, regression=match.regression and match.label != "neutral"), candidate.report)
