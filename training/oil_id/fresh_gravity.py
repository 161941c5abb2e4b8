"""Learns, across a whole library, how much API gravity a sample has lost since it was fresh."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from service.domain.columns import Columns, Floats, take
from service.domain.oil_id.physics import api_gravity
from training.oil_id.error_model import ErrorModel
from training.oil_id.library import LibraryOil, lab_reports
from training.oil_id.network import Network, fit_network, pinball_gradient
from training.oil_id.reporting import decoys, feature_matrix
from training.oil_id.samples import draw_samples, joined

# A little wider than 5% and 95%, since new oils scatter more than those that were learned from.
LEVELS = (0.04, 0.5, 0.96)
_WIDTHS = (48, 48, 48)
_SIMULATED_ROWS, _MEASURED_ROWS, _DECOY_ROWS = 400_000, 130_000, 12_000
_STEPS = 8000
_FRESH_SHARE_OF_MEASURED = 0.12
_DEGREES_PER_OUTPUT = 10


def fit_gravity_loss(
    library: Sequence[LibraryOil], errors: ErrorModel, seed: int, effort: float = 1.0
) -> Network:
    """`effort` scales the rows and the steps."""
    random = np.random.default_rng([seed, 0])
    usable = [(one.oil, one.api_gravity) for one in library if one.oil]
    oils, gravities = zip(*usable, strict=True)
    simulated = draw_samples(oils, errors, int(effort * _SIMULATED_ROWS), [seed, 1])
    simulated["fresh_api_gravity"] = np.array(gravities)[simulated["oil"]]
    measured = _measured(library, int(effort * _MEASURED_ROWS), random)
    # Nothing is known of a liquid unlike any oil, so its interval should be wide.
    unknown = decoys(simulated, int(effort * _DECOY_ROWS), random)
    unknown["fresh_api_gravity"] = _gravity(unknown) + random.exponential(10, len(unknown["oil"]))

    samples = joined([measured, simulated, unknown])
    loss = (samples["fresh_api_gravity"] - _gravity(samples)) / _DEGREES_PER_OUTPUT
    network = fit_network(
        feature_matrix(samples),
        loss.astype(np.float32),
        partial(pinball_gradient, LEVELS),
        [*_WIDTHS, len(LEVELS)],
        int(effort * _STEPS),
        seed,
    )
    network.layers[-1] *= _DEGREES_PER_OUTPUT
    return network


def _gravity(samples: Columns) -> Floats:
    return api_gravity(samples["density_kg_m3"], samples["measurement_temperature_c"])


def _measured(library: Sequence[LibraryOil], rows: int, random: Generator) -> Columns:
    """Copies of the laboratories' samples, blurred so that no single oil is learned by heart."""
    reports = lab_reports([(one, sample) for one in library for sample in one.samples])
    weathered = reports["evaporated_fraction"] > 0
    chance = np.where(
        weathered,
        (1 - _FRESH_SHARE_OF_MEASURED) / weathered.sum(),
        _FRESH_SHARE_OF_MEASURED / (~weathered).sum(),
    )
    copies = take(reports, random.choice(len(chance), rows, p=chance))
    gravity = _gravity(copies)
    temperature = (copies["measurement_temperature_c"] + random.normal(0, BLUR[2], rows)).clip(
        -5, 60
    )
    copies |= {
        "density_kg_m3": copies["density_kg_m3"] + random.normal(0, BLUR[0], rows),
        "viscosity_cst": copies["viscosity_cst"] * random.lognormal(0, BLUR[1], rows),
        "measurement_temperature_c": temperature,
        "water_temperature_c": np.where(
            random.random(rows) < 0.8, temperature.clip(-2, 35), random.uniform(-2, 35, rows)
        ),
        "water_fraction": np.where(random.random(rows) < 0.6, 0, np.nan),
    }
    copies["fresh_api_gravity"] += _gravity(copies) - gravity
    return copies


BLUR = [10, 0.45, 4]
