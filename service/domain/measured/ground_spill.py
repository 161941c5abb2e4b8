"""The mass that reaches groundwater, from a model trained on a table."""

from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from service.domain import units
from service.domain.columns import Cases, Columns, Floats, significant
from service.domain.fields import Quantity
from service.domain.ground_spill import inputs
from service.domain.ground_spill.result import GroundPrediction
from service.domain.ground_spill.task import GroundOptions, GroundSpill
from service.domain.measured.amounts import ScaleKind
from service.domain.measured.encoding import Input
from service.domain.measured.table_task import TableTask
from service.domain.model import Model
from service.domain.problems import Finding
from service.domain.task import Answer

_MASSES = {
    "groundwater_mass_kg": "amount",
    "groundwater_mass_p05_kg": "lower",
    "groundwater_mass_p95_kg": "upper",
}
_UNKNOWN = dict.fromkeys(GroundPrediction.model_fields)
# A table's figures are rounded, so all of a spill may come to a little more than the spill.
_ROUNDING = 1.01


class MeasuredGroundSpill(TableTask, GroundSpill):
    target = Quantity(
        name="groundwater_mass_kg",
        title="Mass in groundwater",
        description="The oil that reached groundwater.",
        unit=units.KILOGRAM,
        minimum=0,
        maximum=2e9,
    )
    stand_ins = MappingProxyType(
        {"product": "oil_density_kg_m3", "ground_thickness_m": "groundwater_depth_m"}
    )
    never_learned = ("latitude", "longitude")
    other_uses = MappingProxyType(
        {item.name: "the layers" for item in inputs.FIELDS if item.name != "terrain_relief_m"}
    )
    scales = ("plain", "share")
    ceiling_inputs = ("volume_m3", "oil_density_kg_m3")
    spread_outputs = tuple(_MASSES)  # type: ignore[assignment]

    def scales_for(self, learned: tuple[Input, ...]) -> tuple[ScaleKind, ...]:
        """A mass learned without the volume would stay the same for a spill of any size."""
        return self.scales if any(item.name == "volume_m3" for item in learned) else ("share",)

    @classmethod
    def ceiling(cls, columns: Columns) -> Floats:
        return columns["volume_m3"] * columns["oil_density_kg_m3"]

    def impossible(self, columns: Columns, target: NDArray[Any]) -> list[Finding]:
        spilled = self.ceiling(columns)

        def message(row: int) -> str:
            return (
                f"{target[row]:g} kg is more than the {spilled[row]:g} kg spilled. Check the units."
            )

        return [Finding(target > _ROUNDING * spilled, self.target.name, "inconsistent", message)]

    def predict(self, cases: Cases, model: Model) -> Columns:
        amounts = self.amounts(cases, model)
        masses = {name: amounts[key] for name, key in _MASSES.items()}
        return masses | {"distances": amounts["distances"]}

    def describe(
        self, cases: Cases, predicted: Columns, model: Model, options: GroundOptions
    ) -> Answer:
        rounded = significant(np.array([predicted[name] for name in _MASSES]), 4)
        masses = np.minimum(rounded, self.ceiling(cases.used)).T.tolist()
        predictions = [_UNKNOWN | dict(zip(_MASSES, row, strict=True)) for row in masses]
        reports = self.reports(cases, options)
        answer = Answer(
            {"prediction": predictions, **reports}, self.caveats(cases, predicted, model)
        )
        if reports:
            # Whether the elevation is used is now the model's matter, which `caveats` covers.
            answer.warnings += [
                each for each in inputs.adjustments(cases) if each.code != "unused_input"
            ]
        if options.explain:
            answer.sections["explanation"] = [[] for _ in predictions]
            message = "A model trained on a table has no rules to show; see its training report."
            answer.warnings.append(
                Finding(np.ones(len(cases), bool), "explain", "no_rules", message)
            )
        return answer
