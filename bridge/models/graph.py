"""A BERT or RoBERTa model as an ONNX graph, for one text or pair of texts at a time.

Its input is the tokens' summed embeddings, (1, tokens, width). Activations are scaled to 8 bits by
their own range, so a pair that shared a batch would get another score with other company.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Tensors = Callable[[str], NDArray[np.float32]]
"""By name, less the model's own prefix."""

_FUSED = "com.microsoft"
_BLOCK = 128
_LARGEST_WEIGHT = 63
"""With 7 bits, processors that lack VNNI cannot overflow."""


@dataclass(frozen=True)
class Shape:
    layers: int
    heads: int
    width: int
    epsilon: float
    head: tuple[str, str] | None
    """The names of a classifier's two dense layers. With none, the tokens are averaged."""


def build_graph(weights: Tensors, shape: Shape) -> bytes:
    graph = _Graph(weights, shape)
    norm = "embeddings.LayerNorm"
    states = graph.add(
        "LayerNormalization", ["embeddings", *graph.pair(norm)], epsilon=shape.epsilon
    )
    for layer in range(shape.layers):
        name = f"encoder.layer.{layer}"
        only_first = bool(shape.head) and layer == shape.layers - 1
        states = graph.attention(states, norm, f"{name}.attention", only_first)
        states = graph.feed_forward(states, f"{name}.attention.output.LayerNorm", name)
        norm = f"{name}.output.LayerNorm"
    if shape.head:
        output = graph.exact(graph.add("Tanh", [graph.exact(states, shape.head[0])]), shape.head[1])
    else:
        mean = graph.add("ReduceMean", [states, graph.constant(np.array([1]))])
        output = graph.add("LpNormalization", [mean])

    def value(name: str, *axes: int | str) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, axes)

    ends = [value("embeddings", 1, "tokens", shape.width)], [value(output, 1, 1, "values")]
    whole = helper.make_graph(graph.nodes, "encoder", *ends, graph.constants)
    sets = [helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)]
    return bytes(helper.make_model(whole, opset_imports=sets, ir_version=9).SerializeToString())


class _Graph:
    def __init__(self, weights: Tensors, shape: Shape) -> None:
        self._weights, self._shape = weights, shape
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, kind: str, inputs: list[str], **options: Any) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [f"n{len(self.nodes)}"], **options))
        return str(self.nodes[-1].output[0])

    def constant(self, values: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(values, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def pair(self, name: str) -> list[str]:
        return [self.constant(self._weights(f"{name}.{part}")) for part in ("weight", "bias")]

    def attention(self, states: str, norm: str, name: str, only_first: bool) -> str:
        """`norm` names the layer that `states` came out of."""
        even, spread = self.evened(states, norm)
        keys, values = (self.dense(even, f"{name}.self.{n}", spread) for n in ("key", "value"))
        if only_first:  # the classifier reads only the first token
            first = self.constant(np.array([0]))
            states, even = (self.add("Gather", [x, first], axis=1) for x in (states, even))
        inputs = [self.dense(even, f"{name}.self.query", spread), keys, values]
        mixed = self.add("MultiHeadAttention", inputs, num_heads=self._shape.heads, domain=_FUSED)
        return self.residual(self.dense(mixed, f"{name}.output.dense"), states, f"{name}.output")

    def feed_forward(self, states: str, norm: str, name: str) -> str:
        even, spread = self.evened(states, norm)
        wide = self.dense(even, f"{name}.intermediate.dense", spread)
        update = self.blocked(self.add("Gelu", [wide], domain=_FUSED), f"{name}.output.dense")
        return self.residual(update, states, f"{name}.output")

    def evened(self, states: str, norm: str) -> tuple[str, NDArray[np.float32]]:
        """A few wide channels would use up the 8 bits, so their spread moves into the weights.

        This is SmoothQuant (Xiao et al. 2023), with ranges judged by the layer norm's own scales.
        """
        reach = 3 * np.abs(self._weights(f"{norm}.weight")) + np.abs(self._weights(f"{norm}.bias"))
        spread = ((reach / np.median(reach)).clip(0.3) ** 0.7).astype(np.float32)
        return self.add("Mul", [states, self.constant(1 / spread)]), spread

    def residual(self, update: str, states: str, name: str) -> str:
        inputs = [update, states, *self.pair(f"{name}.LayerNorm")]
        epsilon = self._shape.epsilon
        return self.add("SkipLayerNormalization", inputs, epsilon=epsilon, domain=_FUSED)

    def dense(self, states: str, name: str, spread: NDArray[np.float32] | float = 1.0) -> str:
        matrix = (self._weights(f"{name}.weight") * spread).T
        scales = np.abs(matrix).max(axis=0) / _LARGEST_WEIGHT + np.float32(1e-12)
        rounded = self.constant((matrix / scales).round().astype(np.int8))
        bias = self.constant(self._weights(f"{name}.bias"))
        inputs = [states, rounded, self.constant(scales), "", bias]
        return self.add("DynamicQuantizeMatMul", inputs, domain=_FUSED)

    def blocked(self, states: str, name: str) -> str:
        """A slower `dense` for inputs with rare, huge values: each block has a scale of its own."""
        height, width = (matrix := self._weights(f"{name}.weight")).shape
        blocks = matrix.reshape(height, -1, size := math.gcd(width, _BLOCK))
        scales = np.abs(blocks).max(axis=2) / 127 + np.float32(1e-12)
        rounded = self.constant(((blocks / scales[..., None]).round() + 128).astype(np.uint8))
        bias = self.constant(self._weights(f"{name}.bias"))
        inputs = [states, rounded, self.constant(scales), "", "", bias]
        form = {"K": width, "N": height, "bits": 8, "block_size": size, "accuracy_level": 4}
        return self.add("MatMulNBits", inputs, **form, domain=_FUSED)

    def exact(self, states: str, name: str) -> str:
        product = self.add("MatMul", [states, self.constant(self._weights(f"{name}.weight").T)])
        return self.add("Add", [product, self.constant(self._weights(f"{name}.bias"))])
