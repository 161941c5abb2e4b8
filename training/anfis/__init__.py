"""ANFIS (adaptive neuro-fuzzy inference) as a scikit-learn regressor with its own ONNX export."""

from training.anfis.regressor import AnfisRegressor

__all__ = ["AnfisRegressor"]
