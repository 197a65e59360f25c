"""Settings of the training loop."""

from pydantic import Field

from pairsift.core.options import Options


class Schedule(Options):
    """How a network is trained."""

    epochs: int = Field(4, ge=1, description="Most passes over the training rows")
    batch_size: int = Field(32, ge=1, description="Rows per step")
    learning_rate: float = Field(1e-4, gt=0, description="Peak learning rate")
    weight_decay: float = Field(0.0, ge=0, description="AdamW's decay; 0 is plain Adam")
    decay: bool = Field(True, description="Warm the rate up, then lower it linearly")
    patience: int = Field(2, ge=0, description="Epochs without a better validation loss before stopping; 0 runs all")


class Tuning(Options):
    """A checkpoint, and how an adapter over it is trained."""

    checkpoint: str = Field(description="The pretrained network")
    adapter_rank: int = Field(ge=1, description="The rank of its adapter")
    epochs: int = Field(ge=1, description="Passes over its examples")
    batch_size: int = Field(ge=1, description="Examples per step")
    learning_rate: float = Field(gt=0, description="Peak learning rate")

    @property
    def schedule(self) -> Schedule:
        return Schedule(epochs=self.epochs, batch_size=self.batch_size, learning_rate=self.learning_rate)
