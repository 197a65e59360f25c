"""Settings of the problem encoder's training."""

from pydantic import Field

from pairsift.core.options import Options
from pairsift.encoders.checkpoints import ENCODER, LARGE_ENCODER, MULTILINGUAL_ENCODER
from pairsift.encoders.options import Tuning

TEACHER = Tuning(checkpoint=LARGE_ENCODER, adapter_rank=16, epochs=3, batch_size=128, learning_rate=1.5e-3)
ENGLISH = Tuning(checkpoint=f"{ENCODER}#layers=3", adapter_rank=128, epochs=10, batch_size=768, learning_rate=7e-4)
MULTILINGUAL = Tuning(checkpoint=MULTILINGUAL_ENCODER, adapter_rank=16, epochs=3, batch_size=128, learning_rate=2e-3)


class ProblemEncoderOptions(Options):
    """How `train_problems` trains the encoder that brings the wordings of one problem together."""

    teacher: Tuning = Field(TEACHER, description="The large sentence encoder, which learns from the problems' names")
    english: Tuning = Field(ENGLISH, description="The small one that learns to imitate it, and is saved")
    multilingual: Tuning = Field(MULTILINGUAL, description="The one that does so for whole reviews in any language")
    taught_reviews: int = Field(120_000, ge=0, description="Most unlabelled reviews on which the teacher is imitated")
    held_out_share: float = Field(0.1, gt=0, lt=1, description="Share of the apps kept from training, to measure on")
