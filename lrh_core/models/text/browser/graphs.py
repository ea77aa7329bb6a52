"""The graphs. Weights travel in 8 bits, and the runtime widens them to float32 once, as it loads.

Its own 8-bit products are several times as slow in a browser, and quantised activations ruin the model. There is a
graph for every few blocks, since widening a whole model at once would hold it in memory three times.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from lrh_core.methods.quantisation import Quantised, quantise

HEAD_TABLE = "head.table"
"""The name under which the head's graph looks for its weights, which may be the embedding's too."""
_OPSETS = (helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1))
_IR_VERSION = 11


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[onnx.ValueInfoProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, rank: int, kind: int = TensorProto.FLOAT) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, [None] * rank))
        return name

    def output(self, name: str) -> str:
        self.outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return name

    def constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant.{len(self.constants)}"))
        return self.constants[-1].name

    def op(self, kind: str, *inputs: str, outputs: Sequence[str] = (), **attributes: Any) -> str:
        """Returns the name of its first output."""
        outputs = outputs or [f"value.{len(self.nodes)}"]
        self.nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs[0]

    def widened(self, steps: str, scales: str, shape: Sequence[int]) -> str:
        product = self.op("Mul", self.op("Cast", steps, to=TensorProto.FLOAT), scales)
        return self.op("Reshape", product, self.constant(np.array(shape, dtype=np.int64)))

    def linear(self, importance: Mapping[Any, np.ndarray], x: str, layer: Any) -> str:
        weight = quantise(layer.weight.numpy(), importance[layer])
        steps = self.constant(weight.steps.transpose(1, 2, 0))
        scales = self.op(
            "Cast", self.constant(weight.scales.transpose(1, 2, 0).astype(np.float16)), to=TensorProto.FLOAT
        )
        product = self.op("MatMul", x, self.widened(steps, scales, layer.weight.shape[::-1]))
        return product if layer.bias is None else self.op("Add", product, self.constant(layer.bias.numpy()))

    def rms_norm(self, x: str, norm: Any) -> str:
        return self.op("RMSNormalization", x, self.constant(norm.weight.numpy()), epsilon=norm.variance_epsilon)

    def to_bytes(self) -> bytes:
        graph = helper.make_graph(self.nodes, "linear-lab", self.inputs, self.outputs, self.constants)
        return helper.make_model(graph, opset_imports=_OPSETS, ir_version=_IR_VERSION).SerializeToString()


def blocks_graph(module: Any, layers: range, importance: Mapping[Any, np.ndarray]) -> bytes:
    """The blocks that give out these layers, counted from 1.

    It takes the `residual` stream, RoPE's `cos` and `sin`, each row's `last` position, the `total` length, and for each
    layer N `past_keys.N`, `past_values.N` and `push.N`. It gives `state.N`, `keys.N` and `values.N`.
    """
    heads = module.config.num_attention_heads
    key_value_heads = module.config.num_key_value_heads
    graph = _Graph()
    linear = partial(graph.linear, importance)
    residual = graph.input("residual", 3)
    rotation = graph.input("cos", 3), graph.input("sin", 3)
    lengths = graph.input("last", 1, TensorProto.INT32), graph.input("total", 0, TensorProto.INT32)
    for layer in layers:
        block = module.base_model.layers[layer - 1]
        attention = block.self_attn
        normed = graph.rms_norm(residual, block.input_layernorm)
        query = graph.op("RotaryEmbedding", linear(normed, attention.q_proj), *rotation, num_heads=heads)
        key = graph.op("RotaryEmbedding", linear(normed, attention.k_proj), *rotation, num_heads=key_value_heads)
        attended = graph.op(
            "GroupQueryAttention",
            query,
            key,
            linear(normed, attention.v_proj),
            graph.input(f"past_keys.{layer}", 4),
            graph.input(f"past_values.{layer}", 4),
            *lengths,
            outputs=[f"attended.{layer}", graph.output(f"keys.{layer}"), graph.output(f"values.{layer}")],
            domain="com.microsoft",
            num_heads=heads,
            kv_num_heads=key_value_heads,
            scale=float(attention.scaling),
        )
        residual = graph.op("Add", residual, linear(attended, attention.o_proj))

        normed = graph.rms_norm(residual, block.post_attention_layernorm)
        gate = linear(normed, block.mlp.gate_proj)
        silu = graph.op("Mul", gate, graph.op("Sigmoid", gate))
        neurons = graph.op("Mul", silu, linear(normed, block.mlp.up_proj))
        residual = graph.op("Add", residual, linear(neurons, block.mlp.down_proj))
        residual = graph.op("Add", residual, graph.input(f"push.{layer}", 3), outputs=[graph.output(f"state.{layer}")])
    return graph.to_bytes()


def head_graph(module: Any, table: Quantised) -> bytes:
    """From the last layer's `residual`, `[row, width]`, to the `logits`."""
    graph = _Graph()
    offset = 0
    for name, array in {"steps": table.steps, "scales": table.scales}.items():
        tensor = TensorProto(name=name, data_type=helper.np_dtype_to_tensor_dtype(array.dtype), dims=array.shape)
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in {"location": HEAD_TABLE, "offset": offset, "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        graph.constants.append(tensor)
        offset += array.nbytes
    normed = graph.rms_norm(graph.input("residual", 2), module.base_model.norm)
    weight = graph.widened("steps", "scales", module.lm_head.weight.shape)
    graph.op("Gemm", normed, weight, transB=1, outputs=[graph.output("logits")])
    return graph.to_bytes()
