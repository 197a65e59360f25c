"""Settings for reading files. None is needed for an ordinary export."""

from pydantic import Field

from pairsift.core.options import Options


class ReadOptions(Options):
    """Which columns to read where their names are unusual, and which reviews to keep."""

    id_column: str | None = Field(default=None, description="Column that holds the ids.")
    text_column: str | None = Field(
        default=None, description="Column that holds the review, requirement or report's body."
    )
    title_column: str | None = Field(default=None, description="Column that holds the review's or report's title.")
    date_column: str | None = Field(default=None, description="Column that holds the date of creation.")
    label_column: str | None = Field(default=None, description="Column that holds each pair's label.")
    text_a_column: str | None = Field(default=None, description="Column that holds each pair's first text.")
    text_b_column: str | None = Field(default=None, description="Column that holds each pair's second text.")
    group_column: str | None = Field(
        default=None, description="Column whose equal values keep pairs on one side of a split."
    )
    source_column: str | None = Field(default=None, description="Column that names the app, document or tracker.")
    date_format: str | None = Field(
        default=None, description="day-first, month-first, year-first, or a pattern such as %d/%m/%Y %H:%M."
    )
    encoding: str | None = Field(
        default=None, description="Encoding of text files that are neither Unicode nor Windows-1252."
    )
    max_rating: int = Field(
        default=2, ge=1, le=5, description="Keep reviews with at most this many stars; 5 keeps all."
    )
    english_only: bool | None = Field(
        default=None, description="Skip reviews whose text is not English; unset, only training skips them."
    )
