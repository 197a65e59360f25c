"""Settings of confident learning."""

from typing import Literal

from pydantic import Field

from pairsift.core.options import Options
from pairsift.models.options import ModelName

Filter = Literal["confusion", "off_diagonal", "prune_by_class", "prune_by_noise_rate", "both"]
Threshold = Literal["mean", "lower_quartile", "median", "upper_quartile"]


class DenoiseOptions(Options):
    enabled: bool = Field(True, description="Look for wrong labels among the training rows")
    when: Literal["before", "after"] = Field("before", description="Before or after augmentation")
    model: ModelName = Field("sift", description="The model that gives the out-of-fold probabilities")
    inner_folds: int = Field(5, ge=2, description="Folds for those probabilities")
    keep_apart: bool = Field(True, description="Let no sampled negative carry a text from one inner fold to another")
    filter: Filter = Field("prune_by_noise_rate", description="Which rows count as wrong")
    threshold: Threshold = Field("mean", description="The statistic of self-confidence that is a class's threshold")
    action: Literal["remove", "flip", "flag"] = Field(
        "remove", description="Drop flagged rows, give them the suggested label, or only list them"
    )
    min_noise: float = Field(
        0.05, ge=0, le=1, description="If a smaller share of rows is flagged, they are only listed"
    )
    max_share: float = Field(0.5, gt=0, le=1, description="The most that a class may lose")
    min_class: int = Field(30, ge=0, description="Rows that a class always keeps, so that a rare one survives")
    corrections: str | None = Field(None, description="A `flagged.csv` whose `reviewed_label` a person has filled in")
