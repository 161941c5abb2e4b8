"""What the manifest of a table model holds, beside the file."""

from typing import Any

from pydantic import BaseModel

from service.domain.measured.amounts import Interval, Scale
from service.domain.measured.chances import Chances
from service.domain.measured.encoding import Input
from service.domain.model import Model


class Calibration(BaseModel, frozen=True):
    target: str
    inputs: tuple[Input, ...]
    # In the table but not in the model. They still bound the conditions that it has seen.
    other_inputs: tuple[Input, ...]
    beats_baseline: bool
    # For an amount:
    scale: Scale = Scale()
    interval: Interval = Interval()
    # For a class:
    chances: Chances = Chances()
    catalogue: list[dict[str, Any]] = []
    # By input, the lowest and highest value that still fits each class.
    class_limits: dict[str, list[tuple[float, float]]] = {}

    @property
    def seen_inputs(self) -> tuple[Input, ...]:
        return self.inputs + self.other_inputs


def _parsed(model: Model) -> Calibration:
    return Calibration.model_validate(model.calibration)


def calibration_of(model: Model) -> Calibration:
    return model.derived(_parsed)
