"""How large do oil–mineral aggregates grow?"""

import numpy as np

from service.domain.columns import Cases, Columns, or_else
from service.domain.model import Model
from service.domain.oma_d50.features import TESTED, distance_from_tested, features
from service.domain.oma_d50.inputs import CLAY_DENSITIES_G_CM3, EXAMPLES, FIELDS
from service.domain.oma_d50.result import AggregateSections, predictions
from service.domain.oma_d50.settling import settling
from service.domain.options import Options
from service.domain.perturbation import NORMAL_P95
from service.domain.problems import Finding
from service.domain.task import Answer, Task

_SMALLEST_UM = 1.0
# The studies pooled by Zhong et al. (2024) span about this.
_POOLED_LOWEST_UM, _POOLED_HIGHEST_UM = 5.0, 300.0

_UNUSED = {
    "dispersant": "This model does not use it: the flask experiments showed no significant "
    "effect, though wave-tank studies found aggregates several times smaller with dispersant.",
    "shaking_rate_rpm": "This model does not use it: the flask experiments showed no "
    "significant effect.",
    "salinity_ppt": "This model does not use it for the size, only for density and settling.",
    "oil_density_g_cm3": "This model does not use it for the size, only for density and settling.",
}


def _outside_message(name: str) -> str:
    lowest, highest = TESTED[name]
    tested = f"only {lowest:g}" if lowest == highest else f"{lowest:g} to {highest:g}"
    return (
        f"The experiments covered {tested}. The size is that of the nearest tested conditions, "
        "with a wider interval."
    )


_OUTSIDE = {name: _outside_message(name) for name in TESTED}
_CLAY_DENSITIES = np.array([*CLAY_DENSITIES_G_CM3.values(), np.nan])


class AggregateSize(Task):
    name = "oma-d50"
    summary = "How large do oil–mineral aggregates grow?"
    description = (
        "The median diameter of oil–mineral aggregates with its 90% interval, and whether they "
        "can sink. The shipped models follow one laboratory's regression."
    )
    fields = FIELDS
    examples = EXAMPLES
    sections = AggregateSections
    spread_outputs = ("d50_um", "aggregate_density_kg_m3", "settling_velocity_mm_s")

    def check(self, given: Columns, model: Model) -> list[Finding]:
        no_clay = np.isnan(given["clay_density_g_cm3"]) & np.isnan(given["clay_type"])
        message = f"Give this, or a clay_type: {' or '.join(CLAY_DENSITIES_G_CM3)}."
        return [Finding(no_clay, "clay_density_g_cm3", "missing", message, ("clay_type",))]

    def complete(self, given: Columns) -> Columns:
        of_type = _CLAY_DENSITIES[np.fmin(given["clay_type"], 2).astype(np.intp)]
        density = or_else(given["clay_density_g_cm3"], of_type)
        return super().complete(given) | {"clay_density_g_cm3": density}

    def predict(self, cases: Cases, model: Model) -> Columns:
        sizes = self.sizes(cases, model)
        used = cases.used
        forms = np.minimum(used["oil_concentration_mg_l"], used["clay_concentration_mg_l"]) > 0
        for name in ("d50_um", "d50_p05_um", "d50_p95_um"):
            sizes[name] = np.where(forms, sizes[name], np.nan)
        return sizes | settling(used, sizes["d50_um"]) | {"forms": forms}

    def sizes(self, cases: Cases, model: Model) -> Columns:
        """The size, its interval and `in_tested_range`."""
        size = model.run(features(cases.used))[:, 0]
        reach = NORMAL_P95 * model.calibration["residual_sd_um"]
        lower, upper = np.maximum(size - reach, _SMALLEST_UM), size + reach
        distances = distance_from_tested(cases.used)
        trust = np.exp(-distances.sum(axis=1))
        return {
            "d50_um": size,
            "d50_p05_um": np.minimum(lower, lower**trust * _POOLED_LOWEST_UM ** (1 - trust)),
            "d50_p95_um": upper**trust * _POOLED_HIGHEST_UM ** (1 - trust),
            "in_tested_range": trust == 1,
            "outside": distances > 0,
        }

    def describe(self, cases: Cases, predicted: Columns, model: Model, options: Options) -> Answer:
        given = cases.given
        both = ~np.isnan(given["clay_type"] + given["clay_density_g_cm3"])
        warnings = [
            Finding(~predicted["forms"], None, "no_aggregate", "Aggregates need oil and clay."),
            Finding(both, "clay_type", "unused_input", "The clay's density is used instead."),
            *self.caveats(cases, predicted, model),
        ]
        return Answer({"prediction": predictions(cases.used, predicted)}, warnings)

    def caveats(self, cases: Cases, predicted: Columns, model: Model) -> list[Finding]:
        """Which inputs lie outside the model's range, and which it ignores."""
        outside = zip(predicted["outside"].T, _OUTSIDE.items(), strict=True)
        return [
            *(Finding(rows, name, "outside_tested_range", text) for rows, (name, text) in outside),
            *(
                Finding(~np.isnan(cases.given[name]), name, "unused_input", text)
                for name, text in _UNUSED.items()
            ),
        ]


OMA_D50 = AggregateSize()
