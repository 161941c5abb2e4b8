"""An Identifier as one ONNX graph."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, compose, helper, numpy_helper

from training.export import to_onnx
from training.oil_id.identifier import Identifier, TreeOdds, against_decoys
from training.oil_id.network import Network

_INPUT = "features"
_OPSETS = (helper.make_opsetid("", 18), helper.make_opsetid("ai.onnx.ml", 3))


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | float | NDArray[Any], **attributes: Any) -> str:
        """Add a node, whose inputs are earlier outputs or constants. Gives its output's name."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, values: float | NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name

    def network(self, network: Network) -> str:
        # Centring first keeps single precision from cancelling in the first layer.
        values = self.add("Sub", _INPUT, network.centre)
        for depth, layer in enumerate(network.layers):
            if depth:
                values = self.add("Mul", values, self.add("Sigmoid", values))
            values = self.add("Gemm", values, layer[:-1], layer[-1])
        return values

    def trees(self, odds: TreeOdds) -> str:
        converted = onnx.load_from_string(to_onnx(odds.classifier, odds.sample)).graph
        graph = compose.add_prefix_graph(converted, "trees_", rename_inputs=False)
        self.nodes += graph.node
        self.constants += graph.initializer
        # In single precision the last digit of a logarithm depends on the row's place in a batch.
        floored = self.add("Add", graph.output[-1].name, odds.floor)
        logarithms = self.add("Log", self.add("Cast", floored, to=TensorProto.DOUBLE))
        scores = self.add("Cast", logarithms, to=TensorProto.FLOAT)
        classes = len(odds.classifier.classes_)
        return self.add("MatMul", scores, odds.sharpness * against_decoys(classes))


def identifier_graph(identifier: Identifier) -> onnx.ModelProto:
    builder, odds = _Builder(), identifier.odds
    output = builder.add(
        "Concat",
        builder.network(odds) if isinstance(odds, Network) else builder.trees(odds),
        builder.network(identifier.gravity_loss),
        axis=1,
    )
    feature_count = len(identifier.gravity_loss.centre)
    graph = helper.make_graph(
        builder.nodes,
        "oil-id",
        [helper.make_tensor_value_info(_INPUT, TensorProto.FLOAT, [None, feature_count])],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, [None, None])],
        builder.constants,
    )
    return helper.make_model(graph, opset_imports=_OPSETS, ir_version=9)
