"""Writing an ONNX graph, one operator at a time. Only the child process that builds a graph imports this."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from app.index.arrays import Array
from app.index.meaning.networks.words import whole_numbers

# Operators of ONNX Runtime's own, each of which does the work of a dozen standard ones.
_FUSED = ("DynamicQuantizeMatMul", "FastGelu", "MultiHeadAttention", "QuickGelu", "RotaryEmbedding")
_OPSETS = {"": 17, "com.microsoft": 1}
_IR_VERSION = 8
# x86 processors without VNNI add two products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 64


class Graph:
    """Its inputs are `words` and `types`, for one text with no padding. A value is known by its name."""

    def __init__(self, peaks: list[Array] | None = None) -> None:
        """`peaks` has the largest value in each channel of each of `linear_inputs`. Without it, layers are float32."""
        self.linear_inputs: dict[str, int] = {}
        self._peaks, self._evened = peaks, dict[str, str]()
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output, domain = f"{kind}{len(self._nodes)}", "com.microsoft" if kind in _FUSED else ""
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def constant(self, value: Array) -> str:
        self._constants.append(numpy_helper.from_array(value, name := f"constant{len(self._constants)}"))
        return name

    def linear(self, values: str, weight: Array, bias: Array | None = None) -> str:
        place, biases = self.linear_inputs.setdefault(values, len(self.linear_inputs)), [] if bias is None else [bias]
        if self._peaks is None:
            product = self.op("MatMul", values, weight.T)
            return self.op("Add", product, *biases) if biases else product
        # A few channels hold values so large that they would leave the others no bits. The weights take on half of
        # that unevenness, as in SmoothQuant (Xiao and others, 2023).
        sizes = np.sqrt(np.maximum(self._peaks[place], np.median(self._peaks[place]) + 1e-9))
        if values not in self._evened:
            self._evened[values] = self.op("Mul", values, 1 / sizes)
        numbers, scales = whole_numbers(weight * sizes, _LARGEST_WEIGHT)
        return self.op("DynamicQuantizeMatMul", self._evened[values], numbers.T, scales, "", *biases)

    def first_token(self, values: str) -> str:
        return self.op("Gather", values, np.array([0]), axis=1)

    def positions(self) -> str:
        length = self.op("Gather", self.op("Shape", "types"), np.array(1))
        return self.op("Range", np.array(0), length, np.array(1))

    def save(self, results: list[str], file: Path) -> None:
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "length", "width"]),
            helper.make_tensor_value_info("types", TensorProto.INT64, [1, "length"]),
        ]
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in results]
        model = helper.make_model(
            helper.make_graph(self._nodes, "network", inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid(*each) for each in _OPSETS.items()],
            ir_version=_IR_VERSION,
        )
        # Weights in a file of their own are loaded without a second copy.
        onnx.save(model, file, save_as_external_data=True, location="weights")
