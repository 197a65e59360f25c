"""Settings of the scan for duplicate reports."""

from pydantic import Field

from pairsift.core.options import Options


class RankerOptions(Options):
    """How `train_ranker` trains."""

    from_scratch: bool = Field(
        False, description="Tune an encoder and fit new weights, instead of going on from the bundled ranker."
    )
    layers: int | None = Field(
        3, ge=1, description="With `from_scratch`, the encoder's lowest layers that learn to stand in for all of it."
    )
    epochs: int = Field(8, ge=1, description="Passes over the reports in which those layers learn.")


class DuplicateOptions(Options):
    """How earlier reports are found and ranked."""

    candidates: int = Field(40, ge=1, description="Earlier reports that are scored for each report.")
    threshold: float | None = Field(
        None, gt=0, le=1, description="The score from which a pair is a `duplicate`; unset, the ranker's own."
    )
    related_threshold: float | None = Field(
        None, gt=0, le=1, description="The score from which a pair is `related`; unset, the ranker's own."
    )
    most_related: int = Field(200, ge=0, description="`related` pairs that are listed after the duplicates.")
    learn_from_links: bool = Field(True, description="Use the export's earlier duplicate links in ranking.")
    within_trackers: bool = Field(False, description="Compare a report only with those of its own project or file.")
    model_candidates: int = Field(5, ge=1, description="Best candidates of each report that a trained model scores.")
    encoder: str | None = Field(
        None, description="The checkpoint that embeds reports; unset, the ranker's own, which its weights suit."
    )
    multilingual: bool = Field(
        True, description="Download a multilingual encoder (485 MB) when a report is not in English."
    )
