"""Dynamic int8 quantisation of an ONNX graph's linear layers.

Activations are scaled per token. ONNX Runtime's quantiser uses one scale for the whole batch, which is less
accurate, and makes a text's vector depend on the other texts in its batch.
"""

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

_RUNTIME = "com.microsoft"
_MAX_ACTIVATION = 127
# Processors without VNNI add two products in 16 bits, which larger weights would overflow.
_MAX_WEIGHT = 63


def quantise(model: ModelProto) -> ModelProto:
    """Quantise a graph in place, with a scale per output channel. Embedding tables become float16."""
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    constants = {"last": [-1], "step": np.float32(1 / _MAX_ACTIVATION), "zero": np.uint8(128)}
    nodes: list[NodeProto] = []
    scaled: set[str] = set()
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in stored:
            (activation, name), (result,) = node.input, node.output
            weight = numpy_helper.to_array(stored[name])
            steps = np.abs(weight).max(axis=0).clip(min=1e-12) / _MAX_WEIGHT
            constants |= {
                f"{result}.weight": np.round(weight / steps).astype(np.int8),
                f"{result}.steps": steps,
            }
            if activation not in scaled:
                scaled.add(activation)
                nodes += _activation_quantiser(activation)
            factors = [f"{activation}.int8", f"{result}.weight", "step", f"{result}.steps", "zero"]
            nodes += [
                helper.make_node("MatMulIntegerToFloat", factors, [f"{result}.unit"], domain=_RUNTIME),
                helper.make_node("Mul", [f"{result}.unit", f"{activation}.scale"], [result]),
            ]
        elif node.op_type == "Gather" and node.input[0] in ("words", "concepts"):
            (name, rows), (result,) = node.input, node.output
            constants[f"{name}.half"] = numpy_helper.to_array(stored[name]).astype(np.float16)
            nodes += [
                helper.make_node("Gather", [f"{name}.half", rows], [f"{result}.half"]),
                helper.make_node("Cast", [f"{result}.half"], [result], to=TensorProto.FLOAT),
            ]
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    tensors = [tensor for tensor in graph.initializer if tensor.name in used]
    tensors += [numpy_helper.from_array(np.array(value), name) for name, value in constants.items()]
    for field, values in ((graph.node, nodes), (graph.initializer, tensors), (graph.value_info, [])):
        del field[:]
        field.extend(values)
    model.opset_import.append(helper.make_opsetid(_RUNTIME, 1))
    return model


def _activation_quantiser(name: str) -> list[NodeProto]:
    """Return nodes that turn `name` into `name.int8` and `name.scale`, each token's largest magnitude.

    A token of zeros gets arbitrary integers, whose products its scale turns to zeros again.
    """
    steps = [
        ("Abs", [name], "size"),
        ("ReduceMax", [f"{name}.size", "last"], "scale"),
        ("Div", [name, f"{name}.scale"], "scaled"),
        ("QuantizeLinear", [f"{name}.scaled", "step", "zero"], "int8"),
    ]
    return [helper.make_node(kind, inputs, [f"{name}.{output}"]) for kind, inputs, output in steps]
