"""The ANFIS rules behind an answer, in words."""

from typing import Any, NamedTuple

import numpy as np

from service.domain.columns import Floats
from service.domain.ground_spill.features import FEATURES
from service.domain.ground_spill.result import RISK_CLASSES, RISK_STEPS
from service.domain.model import Model

TERMS = tuple(name.replace("_", " ") for name in RISK_CLASSES)
_RULES_SHOWN = 3
_CONDITIONS_SHOWN = 4
_PHRASES = tuple(FEATURES.values())


class _Rules(NamedTuple):
    """As training stores them in a model's calibration, under "rules"."""

    centres: Floats  # [rules, features]
    widths: Floats
    slopes: Floats  # of the log-odds that oil arrives
    intercepts: Floats  # [rules]
    term_edges: Floats  # [4, features]: the fifths of the training cases


def _rules(model: Model) -> _Rules:
    return _Rules(**{name: np.array(rows) for name, rows in model.calibration["rules"].items()})


def has_rules(model: Model) -> bool:
    return "rules" in model.calibration


def explanations(features: Floats, model: Model) -> list[list[dict[str, Any]]]:
    """For each row of features, the strongest rules, strongest first."""
    rules = model.derived(_rules)
    # What sets a rule's answer apart: its slope along a feature times how far that feature varies.
    sway = np.abs(rules.slopes) * (rules.term_edges[-1] - rules.term_edges[0])
    telling = np.argsort(-sway, axis=1)[:, :_CONDITIONS_SHOWN]
    return [_explain(case, rules, telling) for case in features]


def _explain(case: Floats, rules: _Rules, telling: np.ndarray) -> list[dict[str, Any]]:
    distances = (((case - rules.centres) / rules.widths) ** 2).sum(axis=1)
    strengths = np.exp((distances.min() - distances) / 2)
    weights = strengths / strengths.sum()
    terms = (case > rules.term_edges).sum(axis=0)
    shown = []
    for rule in np.argsort(-weights)[:_RULES_SHOWN].tolist():
        log_odds = rules.slopes[rule] @ case + rules.intercepts[rule]
        probability = round(float(0.5 + 0.5 * np.tanh(log_odds / 2)), 3)
        conditions = "; and ".join(f"{_PHRASES[k]} is {TERMS[terms[k]]}" for k in telling[rule])
        risk = TERMS[RISK_STEPS.searchsorted(probability, side="right")]
        shown.append(
            {
                "rule": rule + 1,
                "weight": round(float(weights[rule]), 3),
                "text": f"If {conditions}; then the risk to groundwater is {risk}.",
                "groundwater_probability": probability,
            }
        )
    return shown
