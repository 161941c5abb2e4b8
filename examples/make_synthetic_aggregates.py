"""Writes synthetic-aggregates.csv. Its sizes come from a made-up formula: none was measured."""

import csv
from pathlib import Path

import numpy as np

ROWS, STUDIES = 200, 8
HEADINGS = (
    "Study",
    "Time (min)",
    "Temperature (°C)",
    "Oil concentration (mg/L)",
    "Clay concentration (mg/L)",
    "Clay density (g/cm3)",
    "Oil density (g/cm3)",
    "Dispersant",
    "Salinity (ppt)",
    "Shaking rate (rpm)",
    "D50 (µm)",
)


def main() -> None:
    random = np.random.default_rng(1)
    study = np.arange(ROWS) * STUDIES // ROWS
    minutes = 30 * random.integers(2, 17, ROWS)
    temperature = random.integers(0, 31, ROWS)
    oil, clay = 50 * random.integers(2, 17, (2, ROWS))
    clay_density = random.choice([2.17, 2.46, 2.63, 2.79], ROWS)
    oil_density = random.choice([0.8, 0.84, 0.88, 0.92], ROWS)
    dispersant = random.random(ROWS) < 0.4
    salinity = random.integers(0, 36, ROWS)
    shaking = 10 * random.integers(10, 21, ROWS)
    # Planted: time, temperature, their interaction, clay, dispersant and a bias for each study.
    size = (
        45
        + 0.05 * (minutes - 270)
        - 0.4 * (temperature - 15)
        - 0.003 * (minutes - 270) * (temperature - 15)
        + 0.02 * (clay - 450)
        - 12 * dispersant
        + random.normal(0, 2, STUDIES)[study]
        + random.normal(0, 4, ROWS)
    )
    columns = (
        [f"synthetic {number + 1}" for number in study],
        *(minutes, temperature, oil, clay, clay_density, oil_density),
        np.where(dispersant, "yes", "no"),
        *(salinity, shaking, size.round(1)),
    )
    rows = [list(row) for row in zip(*columns, strict=True)]
    # Two faults, as real tables have: a gap, and a density in the wrong unit.
    rows[17][2], rows[90][5] = "", 2630
    path = Path(__file__).with_name("synthetic-aggregates.csv")
    with path.open("w", encoding="utf-8", newline="") as file:
        title = ["Synthetic data: drawn from a made-up formula and not measured"]
        csv.writer(file, lineterminator="\n").writerows([title, HEADINGS, *rows])


if __name__ == "__main__":
    main()
