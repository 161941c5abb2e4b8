"""The estimator that is published: a catalogue's classifier beside the fresh-oil network."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from service.domain.columns import Floats
from training.oil_id.network import Matrix, Network


@dataclass(frozen=True)
class TreeOdds:
    """A scikit-learn classifier of the oils and then the decoys, read as calibrated log odds."""

    classifier: Any
    # Trees give probabilities of exactly nought, and are too sure or too unsure throughout.
    floor: float
    sharpness: float
    # Typical feature rows, on which the conversion to ONNX is checked.
    sample: Matrix

    def predict(self, features: NDArray[Any]) -> Floats:
        return log_odds(self.classifier.predict_proba(features), self.floor, self.sharpness)


@dataclass(frozen=True)
class Identifier:
    """Gives the outputs that `service.domain.oil_id.task` describes."""

    odds: Network | TreeOdds
    gravity_loss: Network

    def predict(self, features: NDArray[Any]) -> Floats:
        return np.hstack([self.odds.predict(features), self.gravity_loss.predict(features)])

    def to_onnx(self) -> Any:
        # Imported here, so that serving a joblib file does not need the ONNX tools.
        from training.oil_id.graph import identifier_graph

        return identifier_graph(self)


def against_decoys(classes: int) -> Floats:
    """The matrix that takes the last class's score, the decoys', from each of the others."""
    return np.vstack([np.eye(classes - 1), -np.ones(classes - 1)])


def log_odds(probabilities: Floats, floor: float, sharpness: float) -> Floats:
    scores = sharpness * np.log(probabilities + floor)
    return scores[:, :-1] - scores[:, -1:]
