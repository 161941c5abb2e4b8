"""Turns a model file into a function, once it has proved to be what its manifest says."""

import hashlib
import io
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from model_store.errors import JoblibNotAllowedError, StoreError
from model_store.manifest import Manifest

# Takes [rows, features] and gives [rows, outputs]. Features are rounded to float32 on every path,
# so that a row falls on the same side of a tree's threshold in training and in serving.
Runner = Callable[[NDArray[Any]], NDArray[np.float64]]


def onnx_runner(content: bytes) -> Runner:
    options = onnxruntime.SessionOptions()
    # By default every session starts a spinning thread for each core of the host.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    (source,) = session.get_inputs()
    name, precision = source.name, np.float64 if source.type == "tensor(double)" else np.float32
    # A classifier gives its label first and its probabilities last.
    wanted = [session.get_outputs()[-1].name]

    def run(features: NDArray[Any]) -> NDArray[np.float64]:
        rounded = np.ascontiguousarray(features, np.float32).astype(precision, copy=False)
        (result,) = session.run(wanted, {name: rounded})
        return result.reshape(len(features), -1).astype(np.float64)

    return run


def estimator_runner(estimator: Any) -> Runner:
    predict = getattr(estimator, "predict_proba", None) or estimator.predict

    def run(features: NDArray[Any]) -> NDArray[np.float64]:
        result = predict(np.asarray(features, np.float32).astype(np.float64))
        return np.asarray(result, np.float64).reshape(len(features), -1)

    return run


def _joblib_runner(content: bytes, path: Path, manifest: Manifest) -> Runner:
    written_by = manifest.libraries["scikit-learn"]
    installed = next((found.version for found in metadata.distributions(name="scikit-learn")), None)
    if installed != written_by:
        raise StoreError(
            f"{path} was written by scikit-learn {written_by}, and this installation has "
            f"{installed or 'none'}. Install that version, or train the model again."
        )
    import joblib  # comes with scikit-learn, which serving ONNX does not need

    return estimator_runner(joblib.load(io.BytesIO(content)))


def _checked_content(path: Path, manifest: Manifest) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise StoreError(f"{path} cannot be read: {error.strerror}.") from error
    if hashlib.sha256(content).hexdigest() != manifest.sha256:
        raise StoreError(
            f"{path} is damaged or truncated: its checksum is not the one in its manifest. "
            "Restore it, or train the model again."
        )
    return content


def load(path: Path, manifest: Manifest, allow_joblib: bool) -> Runner:
    content = _checked_content(path, manifest)
    if manifest.file_format == "joblib" and not allow_joblib:
        raise JoblibNotAllowedError(
            f"{path} is a joblib file, which runs code when it is loaded. "
            "If you trust it, pass --allow-joblib."
        )
    replay = manifest.replay
    try:
        is_onnx = manifest.file_format == "onnx"
        run = onnx_runner(content) if is_onnx else _joblib_runner(content, path, manifest)
        strayed = np.abs(run(np.array(replay.inputs)) - replay.outputs)
    except StoreError:
        raise
    except Exception as error:  # neither runtime has a common base class for its errors
        raise StoreError(f"{path} does not run under these libraries: {error}") from error
    if not np.all(strayed <= replay.tolerance):
        raise StoreError(
            f"{path} no longer gives the outputs in its manifest (off by {strayed.max():.3g}). "
            "The runtime or the manifest has changed; train the model again."
        )
    return run
