"""Which oil a sample is, from a classifier trained on a table."""

from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from service.domain.columns import Cases, Columns, Floats
from service.domain.fields import Text
from service.domain.measured.calibration import calibration_of
from service.domain.measured.table_task import TableTask
from service.domain.model import Model
from service.domain.oil_id.catalogue import Catalogue
from service.domain.oil_id.result import OilPrediction, candidates
from service.domain.oil_id.task import OilIdentity
from service.domain.options import Options
from service.domain.problems import Finding
from service.domain.task import Answer

_UNKNOWN = dict.fromkeys(OilPrediction.model_fields)
# A suspect less likely than this does not fit, whatever the other suspects.
_LEAST_SUSPECTED = 0.01
_NO_OIL = -1
_MEASURED_AT = "measurement_temperature_c"


class MeasuredOilIdentity(TableTask, OilIdentity):
    target = Text(
        name="oil",
        title="Oil name",
        description="The name of the oil that each sample is known to be.",
        headings=("Oil type",),
    )
    telling_inputs = ("density_kg_m3", "viscosity_cst")
    other_uses = MappingProxyType({_MEASURED_AT: "standing in for the water temperature"})
    spread_outputs = ("probability",)

    def values(self, cases: Cases, model: Model) -> Columns:
        """Where a table has one temperature, its samples were measured at it."""
        values, calibration = super().values(cases, model), calibration_of(model)
        if any(item.name == _MEASURED_AT for item in calibration.inputs + calibration.other_inputs):
            return values
        return values | {"water_temperature_c": values[_MEASURED_AT]}

    def _stated(self, cases: Cases, name: str) -> Floats:
        """A sample without a temperature of its own was measured at that of the water."""
        return cases.used[name] if name == _MEASURED_AT else super()._stated(cases, name)

    def predict(self, cases: Cases, model: Model) -> Columns:
        ran = self.outputs(cases, model)
        probabilities = calibration_of(model).chances.probabilities(ran["outputs"])
        resembled = _resembled(cases.used, model)
        matches = fits_catalogue = resembled.any(axis=1)
        considered = model.derived(Catalogue).considered(cases.used["suspects"])
        if considered is None:
            considered = np.ones(probabilities.shape, dtype=bool)
        else:
            fits_one = (considered & resembled & (probabilities >= _LEAST_SUSPECTED)).any(axis=1)
            matches = np.where(considered.all(axis=1), fits_catalogue, fits_one)
            probabilities = probabilities * considered
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return {
            "probabilities": probabilities,
            "probability": np.where(matches, probabilities.max(axis=1), np.nan),
            "named": np.where(matches, probabilities.argmax(axis=1), _NO_OIL),
            "oils_considered": considered.sum(axis=1),
            "fits_catalogue": fits_catalogue,
            "matches_catalogue": matches,
            "distances": ran["distances"],
        }

    def describe(self, cases: Cases, predicted: Columns, model: Model, options: Options) -> Answer:
        catalogue, probabilities = model.derived(Catalogue), predicted["probabilities"]
        fits, matches = predicted["fits_catalogue"], predicted["matches_catalogue"]
        order = (-probabilities).argsort(axis=1, kind="stable")
        ranked = np.take_along_axis(probabilities, order, axis=1)
        rows = zip(
            candidates(catalogue, order, ranked, (predicted["oils_considered"] * matches).tolist()),
            catalogue.codes[order].tolist(),
            (calibration_of(model).chances.shortlisted(ranked).sum(axis=1) * matches).tolist(),
            strict=True,
        )
        predictions = [
            _UNKNOWN
            | {
                "oil": best_first[0]["name"] if best_first else None,
                "probability": best_first[0]["probability"] if best_first else None,
                "candidates": best_first,
                "shortlist": codes[:length],
                "matches_catalogue": bool(best_first),
            }
            for best_first, codes, length in rows
        ]
        unlike = "The density and viscosity are unlike those of every oil in the model's table."
        warnings = [
            Finding(~fits, None, "no_match", f"{unlike} Check the units."),
            Finding(
                fits & ~matches,
                "suspects",
                "no_suspect_fits",
                "The sample fits none of the suspects. Ask again without them to see what it fits.",
            ),
        ]
        return Answer({"prediction": predictions}, warnings + self.caveats(cases, predicted, model))

    def spread_target(self, drawn: Columns) -> tuple[str, Floats]:
        return "candidates", drawn["probabilities"]

    def describe_spread(self, central: Columns, drawn: Columns, model: Model) -> dict[str, Any]:
        fitting = drawn["probabilities"][drawn["matches_catalogue"]]
        mean = fitting.sum(axis=0) / max(len(fitting), 1)
        order = (-mean).argsort(kind="stable")[None]
        count = int(central["oils_considered"][0]) if len(fitting) else 0
        return {
            "candidates": candidates(model.derived(Catalogue), order, mean[order], [count])[0],
            "stability": round(float(np.mean(drawn["named"] == central["named"])), 3),
        }


def _limits(model: Model) -> dict[str, Floats]:
    return {name: np.array(ends).T for name, ends in calibration_of(model).class_limits.items()}


def _resembled(used: Columns, model: Model) -> NDArray[np.bool_]:
    """[rows, oils]: a classifier names some oil for any liquid, so this is asked apart from it."""
    within = [
        (lowest <= used[name][:, None]) & (used[name][:, None] <= highest)
        for name, (lowest, highest) in model.derived(_limits).items()
    ]
    shape = (len(used["suspects"]), model.derived(Catalogue).size)
    return np.logical_and.reduce([np.ones(shape, dtype=bool), *within])
