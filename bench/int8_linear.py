"""Writes a Linear layer's float weights, and the graph that ONNX Runtime's `quantize_dynamic` makes of such a layer.

Usage: int8_linear.py FOLDER
"""

import sys
from pathlib import Path

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors.torch import save_file

INPUTS, OUTPUTS = 384, 1536


def main() -> None:
    folder = Path(sys.argv[1])
    torch.manual_seed(0)
    state = torch.nn.Linear(INPUTS, OUTPUTS).state_dict()
    save_file(state, folder / "int8-linear.safetensors")

    scale = state["weight"].abs().amax(1) / 127
    constants = {
        "weight": (state["weight"].T / scale).round().to(torch.int8),
        "weight_scale": scale,
        "weight_zero": torch.zeros(OUTPUTS, dtype=torch.int8),
        "bias": state["bias"],
    }
    nodes = [
        helper.make_node("DynamicQuantizeLinear", ["input"], ["bytes", "step", "zero"]),
        helper.make_node("MatMulInteger", ["bytes", "weight", "zero", "weight_zero"], ["sums"]),
        helper.make_node("Cast", ["sums"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["step", "weight_scale"], ["factor"]),
        helper.make_node("Mul", ["floats", "factor"], ["product"]),
        helper.make_node("Add", ["product", "bias"], ["output"]),
    ]
    graph = helper.make_graph(
        nodes,
        "linear",
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, ["rows", INPUTS])],
        [helper.make_tensor_value_info("output", TensorProto.FLOAT, ["rows", OUTPUTS])],
        [numpy_helper.from_array(tensor.numpy(), name) for name, tensor in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "int8-linear.onnx")


if __name__ == "__main__":
    main()
