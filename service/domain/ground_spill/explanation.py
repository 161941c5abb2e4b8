"""The ANFIS rules behind an answer, in words."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from service.domain.columns import Floats
from service.domain.ground_spill.features import FEATURES
from service.domain.ground_spill.result import RISK_CLASSES, RISK_STEPS
from service.domain.model import Model

TERMS = tuple(name.replace("_", " ") for name in RISK_CLASSES)
# The features that a rule's premise can name. The rest repeat these or mean little on their own.
CONDITIONS = {
    "flow_over_pores": "the oil's speed for this depth of groundwater",
    "hollow_unevaporated": "the share that escapes evaporation",
    "head_over_depth": "the pond's pressure for this depth",
    "retention_over_capacity": "the share of the pores that keeps oil",
    "retention_over_ground_retention": "the topsoil's part in holding oil",
    "soil_over_ground_conductivity": "the topsoil's openness beside the ground's",
}
# Within a rule the answer turns mostly on these: the oil on each m² over what the ground holds.
LOADS = {"hollow_load_over_held": "where oil pools", "fast_load_over_held": "on fast paths"}
_LOAD_COLUMNS = [FEATURES.index(name) for name in LOADS]
_RULES_SHOWN = 3
_LEAST_WEIGHT = 0.01


class _Rules(NamedTuple):
    centres: Floats  # [rules, features]
    widths: Floats
    slopes: Floats  # of the log-odds that oil arrives
    intercepts: Floats  # [rules]
    load_edges: Floats  # [4, loads]: where one term gives way to the next
    premises: list[str]


def _condition(name: str, lowest: int, highest: int) -> str:
    return f"{CONDITIONS[name]} is {' to '.join(dict.fromkeys((TERMS[lowest], TERMS[highest])))}"


def _rules(model: Model) -> _Rules:
    stored = model.calibration["rules"]
    premises = [" and ".join(_condition(*each) for each in rule) for rule in stored["conditions"]]
    arrays = {name: np.array(stored[name]) for name in _Rules._fields[:-1]}
    return _Rules(**arrays, premises=premises)


def has_rules(model: Model) -> bool:
    return "rules" in model.calibration


def explanations(features: Floats, model: Model) -> list[list[dict[str, Any]]]:
    """For each row of features, the strongest rules, strongest first."""
    return [_strongest(case, model.derived(_rules)) for case in features]


def _strongest(case: Floats, rules: _Rules) -> list[dict[str, Any]]:
    distances = (((case - rules.centres) / rules.widths) ** 2).sum(axis=1)
    strengths = np.exp((distances.min() - distances) / 2)
    weights = strengths / strengths.sum()
    log_odds = rules.slopes @ case + rules.intercepts
    load_terms = (case[_LOAD_COLUMNS] > rules.load_edges).sum(axis=0)
    loads = " and ".join(
        f"{TERMS[term]} {place}" for term, place in zip(load_terms, LOADS.values(), strict=True)
    )

    # Rules that read alike are shown as one, under the strongest one's number.
    alike = defaultdict(list)
    for rule in np.argsort(-weights)[: np.count_nonzero(weights >= _LEAST_WEIGHT)].tolist():
        alike[rules.premises[rule]].append(rule)
    shown = []
    for premise, group in sorted(alike.items(), key=lambda item: -weights[item[1]].sum())[
        :_RULES_SHOWN
    ]:
        weight = weights[group].sum()
        blended = weights[group] @ log_odds[group] / weight
        probability = round(float(0.5 + 0.5 * np.tanh(blended / 2)), 3)
        risk = TERMS[RISK_STEPS.searchsorted(probability, side="right")]
        shown.append(
            {
                "rule": group[0] + 1,
                "weight": round(float(weight), 3),
                "text": f"If {premise}, then a load that is {loads} makes the risk {risk}.",
                "groundwater_probability": probability,
            }
        )
    return shown
