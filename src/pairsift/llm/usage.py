"""The account of one run's requests, for the console, the report and MLflow."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from typing import TypedDict

from pairsift.core.masking import mask_message
from pairsift.llm.answers import LONGEST_REMARK, Failure
from pairsift.llm.options import LlmOptions

_ADVICE = {
    Failure.AWAITED: "Have requests.jsonl answered, save the answers beside it as responses.jsonl, and run again.",
    Failure.OVER_BUDGET: "Raise --llm-budget. The next run pays only for what is unanswered.",
    Failure.CUT_OFF: "Raise llm.answer_tokens, or lower llm.request_tokens.",
    Failure.BAD_REQUEST: "If the model's context is small, lower llm.request_tokens and llm.answer_tokens.",
    Failure.TIMED_OUT: "Raise llm.timeout, or lower llm.parallel.",
    Failure.UNREACHABLE: "Check the address, and that the server is running.",
}
log = logging.getLogger(__name__)


class UsageSummary(TypedDict, total=False):
    """`Usage` as JSON. It is empty when no language model was named."""

    notice: str
    unanswered: int
    figures: dict[str, float | dict[str, float]]
    tags: dict[str, str]


@dataclass
class Usage:
    """Tokens are this run's alone: as the server counts them, or else estimated."""

    options: LlmOptions
    prompt_version: str
    requests: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    answer_tokens: int = 0
    rejected_items: int = 0
    empty: int = 0  # answers without an item
    trust: float | None = None  # the least that the scan gave to any of the model's verdicts
    failures: Counter[Failure] = field(default_factory=Counter)  # of the requests that stayed unanswered
    detail: str = ""  # the server's words about the first of them

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.answer_tokens

    @property
    def unanswered(self) -> int:
        return self.failures.total()

    def notice(self) -> str:
        """Who answered how much, and what went unanswered and why."""
        if not self.requests:
            return f"There was nothing to ask the language model {self.options.model}."
        source = f"at {self.options.url}" if self.options.url else "through batch files"
        answered = f"{self.requests - self.unanswered:,} of {self.requests:,} request{'s' if self.requests > 1 else ''}"
        sentences = [f"The language model {self.options.model}, {source}, answered {answered}."]
        if self.rejected_items:
            sentences.append(f"Left out for ids or quotes not in the request: {self.rejected_items:,} of its claims.")
        if self.empty:
            sentences.append(f"Its answer to {self.empty:,} of them was empty, and changed nothing.")
        if self.unanswered:
            causes = ", ".join(f"{self.failures[cause]:,} {cause}" for cause in Failure if self.failures[cause])
            sentences.append(f"Unanswered: {causes}. These keep the local result, if there is one.")
            sentences.append(" ".join(mask_message(self.detail).split())[:LONGEST_REMARK])
            sentences += [advice for cause, advice in _ADVICE.items() if self.failures[cause]]
        sentences.append(self._distrust())
        return " ".join(sentence for sentence in sentences if sentence)

    def note_trust(self, trust: float) -> None:
        """Record the scan's trust in the answers, and tell the user if it holds any of them back."""
        self.trust = trust
        if distrust := self._distrust():
            log.warning("%s", distrust)

    def _distrust(self) -> str:
        if self.trust in (None, 1) or self.options.trust is not None:
            return ""
        effect = "count for less" if self.trust else "were set aside"
        return (
            f"The language model often disagrees with what the local one is sure of, so some or all of its verdicts "
            f"{effect}. If you know it to be the better judge, set llm.trust=1."
        )

    def summary(self) -> UsageSummary:
        counts: dict[str, float] = {
            "requests": self.requests,
            "cached": self.cached,
            "unanswered": self.unanswered,
            "rejected_items": self.rejected_items,
            "empty": self.empty,
            "prompt_tokens": self.prompt_tokens,
            "answer_tokens": self.answer_tokens,
        }
        counts |= {f"failures.{cause.name.lower()}": count for cause, count in self.failures.items()}
        if self.trust is not None:
            counts["trust"] = self.trust
        return UsageSummary(
            notice=self.notice(),
            unanswered=self.unanswered,
            figures={"llm": counts},
            tags={"llm.prompt_version": self.prompt_version},
        )
