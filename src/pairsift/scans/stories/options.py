"""Settings of the scan for stories."""

from pydantic import Field

from pairsift.core.options import Options


class StoryOptions(Options):
    """How problems are grouped, quoted and compared between releases."""

    similarity: float | None = Field(
        None, gt=0, le=1, description="Least mean cosine in a group; unset, from 0.63 to 0.72 to suit each app"
    )
    encoder: str | None = Field(None, description="A folder from `train_problems`; unset, the bundled encoder")
    listed: int = Field(250, ge=1, description="Problems that are quoted and listed in the report")
    quotes: int = Field(3, ge=1, description="Reviews quoted for each")
    rise: float = Field(3.0, ge=1, description="How many times its earlier rate a problem must reach to stand out")
    false_alarms: float = Field(0.05, gt=0, lt=1, description="Share of the problems that stand out that may be chance")
