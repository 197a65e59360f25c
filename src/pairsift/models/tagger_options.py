"""Settings of the span tagger's training."""

from pydantic import Field

from pairsift.core.options import Options
from pairsift.encoders.checkpoints import ENCODER, LARGE_INFERENCE
from pairsift.encoders.options import Tuning

STUDENT = Tuning(checkpoint=f"{ENCODER}#layers=3", adapter_rank=128, epochs=9, batch_size=384, learning_rate=7e-4)
# Its highest layers give every word nearly the same vector, and training through them collapses.
TEACHER = Tuning(
    checkpoint=f"{LARGE_INFERENCE}#layers=18", adapter_rank=32, epochs=4, batch_size=80, learning_rate=3e-4
)


class TaggerOptions(Options):
    """How `train_tagger` trains the tagger that finds actions and problems."""

    teacher: Tuning = Field(TEACHER, description="The large network, which learns from the labels and tags the rest")
    student: Tuning = Field(STUDENT, description="The network that is saved, which learns from both")
    taught_reviews: int = Field(200_000, ge=0, description="Most reviews that the teacher tags; 0 trains no teacher")
    held_out_share: float = Field(0.1, gt=0, lt=1, description="Share of the apps kept from training, to measure on")
