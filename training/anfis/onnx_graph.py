"""A fitted ANFIS as an ONNX graph."""

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from training.anfis.rule_base import Matrix, RuleBase

_IR_VERSION = 8
_OPSET = 17


def build_graph(
    rules: RuleBase,
    input_scaling: tuple[Matrix, Matrix],
    output_scaling: tuple[Matrix, Matrix],
    is_share: NDArray[np.bool_],
) -> onnx.ModelProto:
    """Map `features` [n, inputs] to `outputs` [n, outputs]; each scaling is (offset, scale).

    The graph is in double precision, since the expanded squares of the memberships cancel.
    """
    count, terms, outputs = rules.consequents.shape
    coefficients, constants = rules.strength_polynomial()
    tensors: dict[str, NDArray[np.generic]] = {
        "input_offset": input_scaling[0],
        "input_scale": input_scaling[1],
        "strength_coefficients": coefficients,
        "strength_constants": constants,
        "slopes": rules.consequents[:, :-1].reshape(count, -1),
        "intercepts": rules.consequents[:, -1],
        "slope_shape": np.array([-1, terms - 1, outputs], np.int64),
        "middle_axis": np.array([1], np.int64),
        "output_offset": output_scaling[0],
        "output_scale": output_scaling[1] * ~is_share,
        "is_share": is_share.astype(np.float64),
    }
    node = helper.make_node
    nodes = [
        node("Sub", ["features", "input_offset"], ["centred"]),
        node("Div", ["centred", "input_scale"], ["inputs"]),
        node("Mul", ["inputs", "inputs"], ["squares"]),
        node("Concat", ["squares", "inputs"], ["powers"], axis=1),
        node("Gemm", ["powers", "strength_coefficients", "strength_constants"], ["log_strengths"]),
        node("Softmax", ["log_strengths"], ["rule_weights"], axis=1),
        node("MatMul", ["rule_weights", "slopes"], ["flat_slopes"]),
        node("Reshape", ["flat_slopes", "slope_shape"], ["blended_slopes"]),
        node("Unsqueeze", ["inputs", "middle_axis"], ["input_rows"]),
        node("MatMul", ["input_rows", "blended_slopes"], ["linear_rows"]),
        node("Squeeze", ["linear_rows", "middle_axis"], ["linear"]),
        node("Gemm", ["rule_weights", "intercepts", "linear"], ["raw"]),
        node("Sigmoid", ["raw"], ["logistic"]),
        node("Mul", ["logistic", "is_share"], ["shares"]),
        node("Mul", ["raw", "output_scale"], ["scaled"]),
        node("Add", ["scaled", "output_offset"], ["unbounded"]),
        node("Add", ["unbounded", "shares"], ["outputs"]),
    ]
    graph = helper.make_graph(
        nodes,
        "anfis",
        [helper.make_tensor_value_info("features", TensorProto.DOUBLE, ["rows", terms - 1])],
        [helper.make_tensor_value_info("outputs", TensorProto.DOUBLE, ["rows", outputs])],
        [numpy_helper.from_array(values, name) for name, values in tensors.items()],
    )
    return helper.make_model(
        graph, ir_version=_IR_VERSION, opset_imports=[helper.make_opsetid("", _OPSET)]
    )
