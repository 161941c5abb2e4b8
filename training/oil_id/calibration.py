"""Sets, on runs kept out of training, when an oil is named and how long a shortlist is."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp, softmax

from service.domain.columns import Columns, Floats
from service.domain.oil_id.result import shortlist_lengths
from training.oil_id.identifier import TreeOdds, log_odds
from training.oil_id.network import Matrix

# The shares of true samples that may be turned away, in the origin where most are. The first is
# for the catalogue as a whole; the second is for a sample whose only suspect is its own oil.
_FIELD_MISSES = (0.015, 0.012)
_EXACT_MISSES = (0.002, 0.005)
# Those turned away have no shortlist, so this aims a little above nine in ten.
_SHORTLIST_COVERAGE = 0.92
_SHORTLIST_MASSES = np.arange(0.85, 1, 0.005)
# With fewer samples of an oil than this, its threshold leans on the whole catalogue's.
_SAMPLES_TO_TRUST = 300


def calibrated_trees(classifier: Any, features: Matrix, oil: Any) -> TreeOdds:
    """With the floor and the sharpness that give these held-out rows the least log loss."""
    probabilities = classifier.predict_proba(features)

    def log_loss(logarithms: Floats) -> float:
        scores = log_softmax(log_odds(probabilities, *np.exp(logarithms)), axis=1)
        return float(-scores[np.arange(len(oil)), oil].mean())

    best = minimize(log_loss, [-7.0, 0.0], bounds=[(-9, -3), (-1, 1)])
    floor, sharpness = np.exp(best.x).round(5).tolist()
    return TreeOdds(classifier, floor, sharpness, features[:300])


def thresholds(odds: Floats, samples: Columns, exact: bool) -> dict[str, Any]:
    """The task's calibration, from the log odds of held-out samples."""
    oil, origin = samples["oil"], samples["origin"]
    origins = [origin == each for each in np.unique(origin)]
    catalogue_misses, suspect_misses = _EXACT_MISSES if exact else _FIELD_MISSES
    evidence = logsumexp(odds, axis=1)
    catalogue_threshold = min(_below(evidence[rows], catalogue_misses) for rows in origins)

    own = odds[np.arange(len(oil)), oil]
    pooled = min(_below(own[rows], suspect_misses) for rows in origins)
    suspect_thresholds = [
        min(_below(own[rows & (oil == index)], suspect_misses) for rows in origins)
        if len(oil) >= _SAMPLES_TO_TRUST * odds.shape[1] * len(origins)
        else pooled
        for index in range(odds.shape[1])
    ]

    ranked = -np.sort(-softmax(odds, axis=1))
    rank = (odds > own[:, None]).sum(axis=1)
    for mass in _SHORTLIST_MASSES:
        held = (rank < shortlist_lengths(ranked, mass)) & (evidence > catalogue_threshold)
        if min(held[rows].mean() for rows in origins) >= _SHORTLIST_COVERAGE:
            break
    return {
        "catalogue_threshold": catalogue_threshold,
        "suspect_thresholds": suspect_thresholds,
        "shortlist_mass": round(float(mass), 3),
    }


def _below(values: Floats, share: float) -> float:
    return round(float(np.quantile(values, share)), 4)
