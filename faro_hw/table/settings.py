"""How long the table waits before it asks a person."""

from pydantic import Field

from faro_common.models import Frozen


class TimingSettings(Frozen, allow_inf_nan=False):
    out_of_step_s: float = Field(
        default=10.0, gt=0, description="A loser that lies this long raises out_of_step."
    )
    pull_wait_s: float = Field(
        default=0.3, gt=0, description="How long a new face waits for the box to report its pull."
    )
    face_wait_s: float = Field(
        default=2.0, gt=0, description="How long a pull waits for a new face in a still window."
    )
    covered_wait_s: float = Field(
        default=10.0, gt=0, description="How long a pull waits while the window is covered."
    )
