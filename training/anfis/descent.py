"""Mini-batch refinement of a whole rule base, for tables too large to solve at every step."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from training.anfis.rule_base import Matrix, RuleBase, with_intercept

_BATCH_ROWS = 768
_LEARNING_RATE = 0.03
_WARM_UP_STEPS = 100
_STEPS_PER_ROTATION = 40
# These let rules be shown as reasons: a few answer each row, and each is near the truth for the
# first output on its own, instead of cancelling another's error.
_ENTROPY_PENALTY = 4e-5
_OWN_ERROR_PENALTY = 0.005


class _RotatedAdam:
    """Adam in the eigenbasis of a matrix's gradient covariances (the SOAP method).

    Neighbouring rules and correlated inputs make narrow valleys that plain Adam crawls along.
    """

    def __init__(self, values: Matrix) -> None:
        self.values = values.astype(np.float32)
        self._momentum = np.zeros_like(self.values)
        self._variance = np.zeros_like(self.values)
        self._covariances = [np.zeros((size, size)) for size in values.shape]
        self._bases = [np.eye(size, dtype=np.float32) for size in values.shape]
        self._steps = 0

    def step(self, gradient: Matrix, rate: float) -> None:
        if self._steps % 4 == 0:
            for covariance, side in zip(self._covariances, (gradient, gradient.T), strict=True):
                covariance += 0.05 * (side @ side.T - covariance)
        if self._steps % _STEPS_PER_ROTATION == 0:
            self._bases = [np.linalg.eigh(each)[1].astype(np.float32) for each in self._covariances]
        self._steps += 1
        left, right = self._bases
        self._momentum += 0.05 * (gradient - self._momentum)
        self._variance += max(0.01, 1 / self._steps) * (
            (left.T @ gradient @ right) ** 2 - self._variance
        )
        direction = left.T @ self._momentum @ right / (np.sqrt(self._variance) + 1e-9)
        # Just after a rotation the variances belong to the old basis, and can be far too small.
        self.values -= rate * (left @ np.clip(direction, -1, 1) @ right.T)


def fit_local_lines(start: RuleBase, inputs: Matrix, targets: Matrix) -> RuleBase:
    """Give each rule the least-squares line through the rows that it covers."""
    terms = with_intercept(inputs)
    ridge = 1e-3 * np.eye(terms.shape[1])
    lines = []
    for rule_weights in start.weights(inputs).T:
        weighted = terms.T * (rule_weights / rule_weights.sum())
        lines.append(np.linalg.solve(weighted @ terms + ridge, weighted @ targets))
    return RuleBase(start.centres, start.log_widths, np.stack(lines))


def _linked(raw: Matrix, is_share: NDArray[np.bool_]) -> tuple[Matrix, Matrix]:
    """Outputs on the targets' scale, and their slopes against the rules' raw outputs."""
    shares = 1 / (1 + np.exp(-np.clip(raw, -15, 15)))
    return np.where(is_share, shares, raw), np.where(is_share, shares * (1 - shares), 1)


def descend(
    start: RuleBase,
    inputs: Matrix,
    targets: Matrix,
    is_share: NDArray[np.bool_],
    epochs: int,
    random: np.random.Generator,
    on_epoch: Callable[[], object] | None = None,
) -> RuleBase:
    """Lower the squared error, with the outputs marked `is_share` passed through the logistic."""
    inputs, targets = inputs.astype(np.float32), targets.astype(np.float32)
    premises = _RotatedAdam(np.hstack([start.centres, start.log_widths]))
    consequents = _RotatedAdam(start.consequents.reshape(len(start.centres), -1))
    # Views, so that each step of the optimisers moves the rules.
    centres, log_widths = np.hsplit(premises.values, 2)
    rules = RuleBase(centres, log_widths, consequents.values.reshape(start.consequents.shape))
    batches = max(1, len(inputs) // _BATCH_ROWS)
    step = 0
    for _ in range(epochs):
        for rows in np.array_split(random.permutation(len(inputs)), batches):
            step += 1
            rate = _LEARNING_RATE * min(step / _WARM_UP_STEPS, 1 - step / (epochs * batches))
            batch = inputs[rows]
            weights = rules.weights(batch)
            blended, slopes = _linked(rules.outputs(batch, weights), is_share)
            output_gradient = slopes * (blended - targets[rows])
            terms = with_intercept(batch)
            by_term = (terms[:, :, None] * output_gradient[:, None, :]).reshape(len(rows), -1)
            weight_gradient = by_term @ consequents.values.T - _ENTROPY_PENALTY * np.log(weights)
            line_gradient = (weights.T @ by_term).reshape(rules.consequents.shape)

            alone, slopes = _linked(terms @ rules.consequents[:, :, 0].T, is_share[0])
            own_errors = alone - targets[rows, :1]
            weight_gradient += _OWN_ERROR_PENALTY / 2 * own_errors**2
            line_gradient[:, :, 0] += _OWN_ERROR_PENALTY * (weights * own_errors * slopes).T @ terms

            gradients = rules.premise_gradients(batch, weights, weight_gradient)
            premises.step(np.hstack(gradients), rate / 2)
            consequents.step(line_gradient.reshape(consequents.values.shape), rate)
        if on_epoch:
            on_epoch()
    return RuleBase(
        centres.astype(np.float64),
        log_widths.astype(np.float64),
        rules.consequents.astype(np.float64),
    )
