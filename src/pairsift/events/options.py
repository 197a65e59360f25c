"""Settings of event extraction."""

from typing import Literal

from pydantic import Field

from pairsift.core.options import Options
from pairsift.encoders.checkpoints import ENCODER

# By the `rules` setting. The tagger's were chosen on the apps that `train_tagger` holds out.
ACTION_CONFIDENCE = {"extended": 0.25, "caspar": 0.8}
PROBLEM_CONFIDENCE = {"extended": 0.6, "caspar": 0.8}


class EventOptions(Options):
    """How reviews become action-problem pairs."""

    rules: Literal["extended", "caspar"] = Field(
        "extended",
        description="`extended` finds stories in any wording, with the tagger; `caspar` keeps to the paper's key "
        "phrases and order",
    )
    model: str | None = Field(
        None, description="A folder from `train_tagger` or `train_events`, to use in place of that bundled model"
    )
    labels_file: str | None = Field(None, description="Your own labelled events, to train the classifier on as well")
    checkpoint: str = Field(ENCODER, description="The encoder that is fine-tuned to classify events")
    action_confidence: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Least `score` of a pair, unset 0.25; with `caspar`, least probability of an action, unset 0.8",
    )
    problem_confidence: float | None = Field(
        None, ge=0, le=1, description="Least probability of a problem; unset, 0.6, or 0.8 with `caspar`"
    )
    seed: int = Field(0, ge=0, description="Seed for training the classifier")

    @property
    def least_action_confidence(self) -> float:
        return ACTION_CONFIDENCE[self.rules] if self.action_confidence is None else self.action_confidence

    @property
    def least_problem_confidence(self) -> float:
        return PROBLEM_CONFIDENCE[self.rules] if self.problem_confidence is None else self.problem_confidence
