"""Which oil is this weathered sample?

A model gives, for each oil of its catalogue, the log odds of that oil against "some other liquid",
and then three quantiles of the API gravity that the sample has lost since it was fresh.
"""

from typing import Any

import numpy as np

from service.domain.columns import Cases, Columns, Floats, or_else
from service.domain.model import Model
from service.domain.oil_id.catalogue import Catalogue
from service.domain.oil_id.features import TRAINED, TRAINED_HIGHEST, features
from service.domain.oil_id.inputs import EXAMPLES, FIELDS
from service.domain.oil_id.physics import api_gravity
from service.domain.oil_id.result import (
    FRESH_OUTPUTS,
    OilSections,
    OilSpread,
    candidates,
    candidates_cell,
    predictions,
)
from service.domain.options import Options
from service.domain.problems import Finding
from service.domain.task import Answer, Task

_NO_OIL = -1
# A suspect needs this much of an even share of the whole catalogue's probability. Each is judged
# alone, so adding a suspect never turns a sample away. Chosen on simulated samples, to keep the
# true ones that are turned away under 3% when their own oil is the only suspect.
_LEAST_OF_EVEN_SHARE = 0.08
_BEYOND_TRAINING = {
    name: f"Training went up to {highest:g}, and that value was used instead."
    for name, (_, highest) in TRAINED.items()
}


def _suspect_thresholds(model: Model) -> Floats:
    return np.array(model.calibration["suspect_thresholds"])


class OilIdentity(Task):
    name = "oil-id"
    summary = "Which oil is this weathered sample?"
    description = (
        "Ranks a catalogue of oils from a sample's density and viscosity, with a shortlist, and "
        "estimates the fresh oil's API gravity. Each optional input sharpens the answer. This "
        "screens; it does not replace chemical fingerprinting."
    )
    fields = FIELDS
    examples = EXAMPLES
    sections = OilSections
    spread_sections = OilSpread
    spread_outputs: tuple[str, ...] = ("probability", "fresh_api_gravity")
    cell_formats = {"candidates": candidates_cell}  # noqa: RUF012

    def check(self, given: Columns, model: Model) -> list[Finding]:
        density, water = given["density_kg_m3"], given["water_fraction"]

        def too_light(row: int) -> str:
            return (
                f"A sample of {density[row]:g} kg/m³ is too light to be {water[row]:.0%} water. "
                "If the water was removed before measuring, give 0."
            )

        # Warm fresh water with the lightest oil, less some error in the water fraction.
        findings = [
            Finding(density < 580 + 385 * water, "water_fraction", "inconsistent", too_light)
        ]
        suspects = given["suspects"].tolist()
        if any(suspects):
            catalogue = model.derived(Catalogue)
            objections = {words: catalogue.objection(words or ()) for words in set(suspects)}
            unclear = np.array([bool(objections[words]) for words in suspects])
            findings.append(
                Finding(unclear, "suspects", "unknown_oil", lambda row: objections[suspects[row]])
            )
        return findings

    def complete(self, given: Columns) -> Columns:
        stated, interval = given["measurement_temperature_c"], given["earlier_hours"]
        earlier = np.fmax(given["earlier_density_kg_m3"], given["earlier_viscosity_cst"])
        return given | {
            "measurement_temperature_c": or_else(stated, given["water_temperature_c"]),
            # Adding nought times the earlier sample leaves NaN wherever there is none.
            "earlier_hours": or_else(interval, 1.0) + 0 * earlier,
        }

    def constrain(self, draws: Columns) -> Columns:
        """The earlier sample was not taken before the spill."""
        hours = draws["hours_since_spill"]
        interval = self.complete(draws)["earlier_hours"]
        return draws | {"hours_since_spill": np.where(hours < interval, interval, hours)}

    def predict(self, cases: Cases, model: Model) -> Columns:
        used, catalogue = cases.used, model.derived(Catalogue)
        outputs = model.run(features(used))
        log_odds = outputs[:, : catalogue.size]
        probabilities, evidence = _softmax(log_odds)
        matches = fits_catalogue = evidence > model.calibration["catalogue_threshold"]
        oils_considered = np.full(len(outputs), catalogue.size)
        about_suspects: Columns = {}

        considered = catalogue.considered(used["suspects"])
        if considered is not None:
            oils_considered = considered.sum(axis=1)
            # The limits keep every suspect's probability above the nought of the other oils.
            log_odds = np.where(considered, log_odds.clip(-300, 300), -np.inf)
            among_all, (probabilities, _) = probabilities, _softmax(log_odds)
            likely_enough = among_all > _LEAST_OF_EVEN_SHARE / catalogue.size
            fits_one = (likely_enough & (log_odds > model.derived(_suspect_thresholds))).any(axis=1)
            matches = fits_catalogue & (fits_one | (oils_considered == catalogue.size))
            best = (among_all * considered).max(axis=1, keepdims=True)
            ranked_above = (among_all * (among_all > best)).sum(axis=1)
            about_suspects = {
                "unlikely_suspect": matches & (ranked_above >= model.calibration["shortlist_mass"])
            }

        gravity = api_gravity(used["density_kg_m3"], used["measurement_temperature_c"])
        fresh = gravity + np.sort(outputs[:, catalogue.size :]).T
        return {
            "probabilities": probabilities,
            "probability": np.where(matches, probabilities.max(axis=1), np.nan),
            "oils_considered": oils_considered,
            "fits_catalogue": fits_catalogue,
            "matches_catalogue": matches,
            **dict(zip(FRESH_OUTPUTS, fresh, strict=True)),
            **about_suspects,
        }

    def describe(self, cases: Cases, predicted: Columns, model: Model, options: Options) -> Answer:
        replies = predictions(
            predicted, model.derived(Catalogue), model.calibration["shortlist_mass"]
        )
        fits, matches = predicted["fits_catalogue"], predicted["matches_catalogue"]
        warnings = [
            Finding(
                ~fits,
                None,
                "no_match",
                "The sample fits no oil of the catalogue, so none is named. Check the units and "
                "the temperature at which it was measured.",
            ),
            Finding(
                fits > matches,
                "suspects",
                "no_suspect_fits",
                "The sample fits none of the suspects, though it may fit another oil of the "
                "catalogue. Ask again without suspects to see which.",
            ),
            _gravity_warning(replies),
            *_input_warnings(cases),
        ]
        if "unlikely_suspect" in predicted:
            warnings.append(
                Finding(
                    predicted["unlikely_suspect"],
                    "suspects",
                    "unlikely_suspect",
                    "The oil named is not on the shortlist of the whole catalogue, and its "
                    "probability is only among the suspects. Ask again without suspects to see "
                    "which oils fit better.",
                )
            )
        if caution := model.calibration.get("caution"):
            warnings.append(Finding(np.ones(len(replies), bool), None, "simulator_only", caution))
        return Answer({"prediction": replies}, warnings)

    def spread_target(self, drawn: Columns) -> tuple[str, Floats]:
        if drawn["oils_considered"][0] > 1 and drawn["matches_catalogue"].any():
            return "candidates", drawn["probabilities"]
        return "fresh_api_gravity", drawn["fresh_api_gravity"]

    def describe_spread(self, central: Columns, drawn: Columns, model: Model) -> dict[str, Any]:
        fitting = drawn["matches_catalogue"]
        mean = (fitting @ drawn["probabilities"] / max(fitting.sum(), 1))[None]
        order = np.lexsort((-central["probabilities"], -mean))
        count = int(central["oils_considered"][0] * fitting.any())
        return {
            "candidates": candidates(model.derived(Catalogue), order, mean[0, order], [count])[0],
            "stability": round(float(np.mean(_named(drawn) == _named(central))), 3),
        }


def _softmax(log_odds: Floats) -> tuple[Floats, Floats]:
    """The oils' probabilities, and the log odds of all of them together."""
    highest = log_odds.max(axis=1, keepdims=True)
    odds = np.exp(log_odds - highest)
    total = odds.sum(axis=1, keepdims=True)
    return odds / total, (highest + np.log(total))[:, 0]


def _named(predicted: Columns) -> Any:
    return np.where(
        predicted["matches_catalogue"], predicted["probabilities"].argmax(axis=1), _NO_OIL
    )


def _gravity_warning(replies: list[dict[str, Any]]) -> Finding:
    """Read from the replies, so that it agrees with their rounded figures."""

    def message(row: int) -> str:
        reply = replies[row]
        return (
            f"The oil named is {reply['candidates'][0]['api_gravity']:g}° API, but the sample "
            f"points to a fresh oil of {reply['fresh_api_gravity_p05']:g} to "
            f"{reply['fresh_api_gravity_p95']:g}°. It may be another oil, or an unusual cargo."
        )

    outside = [
        reply["matches_catalogue"]
        and not (
            reply["fresh_api_gravity_p05"]
            <= reply["candidates"][0]["api_gravity"]
            <= reply["fresh_api_gravity_p95"]
        )
        for reply in replies
    ]
    return Finding(np.array(outside), None, "gravity_mismatch", message)


def _input_warnings(cases: Cases) -> list[Finding]:
    used = cases.used
    beyond = np.array([used[name] for name in TRAINED]) > TRAINED_HIGHEST
    findings = [
        Finding(
            np.isnan(used["earlier_hours"]) > np.isnan(cases.given["earlier_hours"]),
            "earlier_hours",
            "unused_input",
            "This is not used without earlier_density_kg_m3 or earlier_viscosity_cst.",
        ),
        Finding(
            used["earlier_hours"] > used["hours_since_spill"],
            "earlier_hours",
            "before_the_spill",
            "This is longer than hours_since_spill, so the earlier sample was taken as fresh oil.",
        ),
    ]
    if beyond.any():
        findings += [
            Finding(rows, name, "outside_trained_range", text)
            for rows, (name, text) in zip(beyond, _BEYOND_TRAINING.items(), strict=True)
        ]
    return findings


OIL_ID = OilIdentity()
