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
_WATER = "water_temperature_c"
# An oil that the sample does not resemble is at most this likely, beside the best one that it does.
_UNLIKE_ODDS = 0.5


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
        values = super().values(cases, model)
        return values | {_WATER: values[_MEASURED_AT]} if _has_one_temperature(model) else values

    def caveats(self, cases: Cases, predicted: Columns, model: Model) -> list[Finding]:
        """A temperature outside the table is laid to the field that it came from."""
        stood_in = ~np.isnan(cases.given[_MEASURED_AT]) & _has_one_temperature(model)
        found = []
        for each in super().caveats(cases, predicted, model):
            if (each.field, each.code) == (_WATER, "outside_tested_range"):
                found.append(each._replace(rows=each.rows & ~stood_in))
                found.append(each._replace(rows=each.rows & stood_in, field=_MEASURED_AT))
            else:
                found.append(each)
        return found

    def _stated(self, cases: Cases, name: str) -> Floats:
        """A sample without a temperature of its own was measured at that of the water."""
        return cases.used[name] if name == _MEASURED_AT else super()._stated(cases, name)

    def predict(self, cases: Cases, model: Model) -> Columns:
        ran = self.outputs(cases, model)
        chances = calibration_of(model).chances
        classified = chances.probabilities(ran["outputs"])
        resembled = _resembled(cases.used, model)
        probabilities = _resembled_first(classified, resembled)
        matches = fits_catalogue = resembled.any(axis=1)
        considered = model.derived(Catalogue).considered(cases.used["suspects"])
        if considered is None:
            considered = np.ones(probabilities.shape, dtype=bool)
        else:
            fits_one = (considered & resembled & (probabilities >= _LEAST_SUSPECTED)).any(axis=1)
            matches = np.where(considered.all(axis=1), fits_catalogue, fits_one)
            classified = _normalised(classified * considered)
            probabilities = _resembled_first(classified, resembled & considered)
        return {
            "probabilities": probabilities,
            # From the classifier alone, since that is what the shortlist was calibrated on.
            "shortlisted": chances.shortlisted(classified),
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
        listed = np.take_along_axis(predicted["shortlisted"], order, axis=1)
        down_to_last_listed = catalogue.size - listed[:, ::-1].argmax(axis=1)
        rows = zip(
            candidates(catalogue, order, ranked, (predicted["oils_considered"] * matches).tolist()),
            catalogue.codes[order].tolist(),
            (down_to_last_listed * matches).tolist(),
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


def _has_one_temperature(model: Model) -> bool:
    return all(item.name != _MEASURED_AT for item in calibration_of(model).seen_inputs)


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=1, keepdims=True)


def _resembled_first(probabilities: Floats, resembled: NDArray[np.bool_]) -> Floats:
    """Oils that do not fit keep a chance, since a few rows may not show an oil's whole range."""
    like = (probabilities * resembled).max(axis=1, keepdims=True)
    unlike = (probabilities * ~resembled).max(axis=1, keepdims=True)
    allowed = np.where(like > 0, _UNLIKE_ODDS * like, unlike)
    lowering = allowed / np.maximum(allowed, unlike)
    return _normalised(np.where(resembled, probabilities, probabilities * lowering))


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
