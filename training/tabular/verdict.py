"""Whether a model has learned anything, in words that its scores can bear."""

from typing import NamedTuple

import numpy as np
from scipy.stats import t as students_t

from service.domain.columns import Floats
from training.tabular.algorithms import BASELINE
from training.tabular.comparison import Comparison, Outcome
from training.tabular.scores import TITLES, leading

SIGNIFICANT = 0.05
_NOTABLE_GAP = 0.15


class Verdict(NamedTuple):
    beats_baseline: bool
    text: str


def judge(comparison: Comparison, chosen: Outcome) -> Verdict:
    sample, baseline = comparison.sample, comparison.outcomes[BASELINE]
    key = leading(sample)
    own, trivial = comparison.scores(chosen)[key], comparison.scores(baseline)[key]
    figures = f"{TITLES[key]} {own:.2f} against {trivial:.2f}, with {comparison.method}"
    gains = comparison.loss(baseline) - comparison.loss(chosen)
    # With studies left out the baseline's R² is negative, so beating it is not enough.
    better = own > max(trivial, 0)
    if not better or _chance_of_luck(gains) * len(comparison.ranked()) > SIGNIFICANT:
        lead = "Nothing beats" if chosen is comparison.ranked()[0] else "This model does not beat"
        return Verdict(
            False,
            f"{lead} the baseline by more than chance ({chosen.title}: {figures}). The inputs "
            f"do not predict {sample.target_name} here; more rows or other inputs might.",
        )
    if comparison.by_study and sample.studies is not None:
        by_study = np.array([gains[sample.studies == s].mean() for s in np.unique(sample.studies)])
        if _chance_of_luck(by_study) > SIGNIFICANT:
            return Verdict(
                False,
                f"{chosen.title} scores above the baseline ({figures}), but that may be chance: "
                f"it is ahead in {np.sum(by_study > 0)} of only {len(by_study)} studies, by very "
                "different margins. More studies would settle it.",
            )
    return Verdict(True, f"{chosen.title} beats the baseline: {figures}.")


def shuffling_caution(comparisons: list[Comparison]) -> str:
    """A sentence where shuffled rows score far better than studies left out, else nothing."""
    key = leading(comparisons[0].sample)
    best = [comparison.scores(comparison.ranked()[0])[key] for comparison in comparisons]
    if best[-1] - max(best[0], 0) < _NOTABLE_GAP:
        return ""
    return (
        f"With shuffled rows the best {TITLES[key]} is {best[-1]:.2f}, but much of that is "
        "recognising which study a row came from, and will not carry over to a new one."
    )


def _chance_of_luck(gains: Floats) -> float:
    """The one-sided p-value of a paired t-test."""
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    return float(students_t.sf(gains.mean() / max(error, 1e-100), len(gains) - 1))
