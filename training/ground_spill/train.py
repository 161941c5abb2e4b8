"""ANFIS and three tree ensembles, each taught to answer as the ensemble of physics runs does."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import (
    ExtraTreesRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.multioutput import MultiOutputRegressor

from model_store.manifest import Card, Score
from model_store.runtime import estimator_runner
from service.domain.columns import Floats
from service.domain.ground_spill.ensemble import MEMBERS, OUTPUTS
from service.domain.ground_spill.features import FEATURES
from service.domain.ground_spill.forecast import ENSEMBLE, forecast
from service.registry import model_from
from training.anfis import AnfisRegressor
from training.ground_spill.scenarios import RANGES, Examples, draw_cases, simulate
from training.ground_spill.scoring import agreement
from training.job import Job, Trained, fingerprint
from training.progress import track

SHARE_OUTPUTS = (0, 1, 2)
_DESCRIPTIONS = {
    "anfis": "ANFIS with clustered Takagi–Sugeno rules",
    "rf": "A random forest",
    "et": "Extra trees",
    "hgb": "Histogram gradient boosting",
}


def estimator_for(algorithm: str, job: Job) -> Any:
    if algorithm == "anfis":
        rules, epochs = (24, 30) if job.quick else (128, 60)
        return AnfisRegressor(rules, epochs, SHARE_OUTPUTS, job.seed)
    if algorithm == "hgb":
        boosting = HistGradientBoostingRegressor(
            max_iter=30 if job.quick else 250, early_stopping=False, random_state=job.seed
        )
        return MultiOutputRegressor(boosting)
    # Forests are bounded so that they can ship inside the package.
    forest = {"rf": RandomForestRegressor, "et": ExtraTreesRegressor}[algorithm]
    return forest(
        8, max_leaf_nodes=200 if job.quick else 2000, max_features=0.6, random_state=job.seed
    )


def _fit(estimator: Any, examples: Examples) -> Any:
    return estimator.fit(examples.features, examples.outputs)


def _rules_for_explanations(anfis: AnfisRegressor, features: Floats) -> dict[str, Any]:
    centres, widths = anfis.memberships()
    offset, scale = anfis.input_scaling_
    log_odds = anfis.rule_base_.consequents[:, :, OUTPUTS.index("probability")]
    slopes = log_odds[:, :-1] / scale
    arrays = {
        "centres": centres,
        "widths": widths,
        "slopes": slopes,
        "intercepts": log_odds[:, -1] - slopes @ offset,
        "term_edges": np.quantile(features, [0.2, 0.4, 0.6, 0.8], axis=0),
    }
    return {"rules": {name: values.round(5).tolist() for name, values in arrays.items()}}


def train(job: Job) -> Iterator[Trained]:
    algorithms = job.algorithms(list(_DESCRIPTIONS))
    seen_count, unseen_count = (2000, 300) if job.quick else (100_000, 10_000)
    seen_seed, unseen_seed = np.random.SeedSequence(job.seed).spawn(2)
    examples = simulate(seen_count, seen_seed)
    unseen = draw_cases(unseen_count, np.random.default_rng(unseen_seed))
    truth = forecast(unseen, ENSEMBLE)
    sample = np.random.default_rng(job.seed).permutation(examples.features)[:500]

    fits = (delayed(_fit)(estimator_for(name, job), examples) for name in algorithms)
    fitted = track(Parallel(return_as="generator")(fits), "ground-spill: models", len(algorithms))
    for algorithm, estimator in zip(algorithms, list(fitted), strict=True):
        is_anfis = isinstance(estimator, AnfisRegressor)
        card = Card(
            task="ground-spill",
            name=algorithm,
            algorithm=algorithm,
            description=f"{_DESCRIPTIONS[algorithm]}, trained on {seen_count:,} simulated spills, "
            f"each an ensemble of {MEMBERS} runs of four-layer physics. It has seen no real spill.",
            features=tuple(FEATURES),
            outputs=OUTPUTS,
            ranges=RANGES,
            training_data="simulated",
            scores=(),
            calibration=_rules_for_explanations(estimator, examples.features) if is_anfis else {},
        )
        predicted = forecast(unseen, model_from(card, 0, estimator_runner(estimator)))
        score = Score(
            split=f"Agreement with the ensemble on {unseen_count:,} other simulated spills; not "
            "accuracy on real ones",
            metrics=agreement(unseen, truth, predicted),
        )
        card = card.model_copy(update={"scores": (score,)})
        yield Trained(card, estimator, sample, fingerprint(examples.features, examples.outputs))
