"""Settings of the scan for conflicts."""

from pydantic import Field

from pairsift.core.options import Options


class ConflictOptions(Options):
    across_files: bool = Field(False, description="Check files only against each other, never within themselves.")
    neighbours: int = Field(10, ge=1, description="Candidates for each requirement: this many of its nearest others.")
    threshold: float | None = Field(
        None, gt=0, le=1, description="The score from which a pair is a conflict; unset, the model's own."
    )
    encoder: str | None = Field(None, description="A checkpoint to find the nearest with, in place of the model's.")
