"""Linear layers: in f32, in bf16, and with inputs that are quantized row by row as they run."""

import warnings
from typing import Any

import torch
from torch.fx import Node

from ..export import arithmetic
from ..export.builder import Builder, arguments_of
from ..export.floats import times
from ..export.layers import Layer, label_of, operator_of, require, shape_of, source_of
from .builder import dtype_of, lowers
from .checks import refusal_of
from .graph import StandIns


def quantizer_under(x: Any) -> list[Node]:
    """If x is a tensor that is quantized by its own range and then restored, the nodes that do that, with x last."""
    if not isinstance(x, Node) or not operator_of(x).startswith("dequantize_"):
        return []
    stored: Any = x.args[0]
    if not operator_of(stored).startswith("quantize_") or dtype_of(stored) != torch.int8:
        return []
    original, *parameters = stored.all_input_nodes
    if len(parameters) != 2 or x.all_input_nodes[1:] != parameters or dtype_of(x) != dtype_of(original):
        return []
    chooser = source_of(parameters[0])
    is_own_range = operator_of(chooser).startswith("choose_qparams") and chooser.all_input_nodes == [original]
    # torchao can also quantize parts of a row.
    blocks = [each for each in stored.args if isinstance(each, list)]
    is_by_row = not blocks or blocks[0][-1:] == shape_of(x)[-1:]
    nodes = [chooser, *parameters, stored, x]
    is_private = all(set(node.users) <= set(nodes) for node in nodes[:-1])
    return nodes if is_own_range and is_by_row and is_private and feeds_only_linear_layers(x) else []


def feeds_only_linear_layers(x: Node) -> bool:
    def is_linear(user: Node) -> bool:
        if operator_of(user) == "view":
            return shape_of(user)[-1:] == shape_of(x)[-1:] and feeds_only_linear_layers(user)
        return operator_of(user) in ("linear", "mm", "addmm") and user.args[operator_of(user) == "addmm"] is x

    return all(map(is_linear, x.users))


def stored_weights(net: Builder, weights: Node) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor] | None:
    """Integers, with scales and zero points of sizes out,groups, if they give the weights."""
    if not operator_of(weights).startswith("dequantize_") or dtype_of(weights.all_input_nodes[0]) != torch.int8:
        return None
    stored, *rest = (each for each in arguments_of(weights) if isinstance(each, Node | float))
    integers, scales = net.source.constants[stored], net.constant(rest[0]).float()
    scales = scales.expand(len(integers), 1) if scales.numel() == 1 else scales.reshape(len(scales), -1)
    if len(scales) != len(integers) or integers.shape[1] % scales.shape[1] != 0:
        return None
    given = net.constant(rest[1]) if len(rest) > 1 else torch.zeros(0)
    zeros = (given.reshape(scales.shape) if given.numel() == scales.numel() else torch.zeros_like(scales)).to(
        torch.int8
    )
    products = (integers.reshape(*scales.shape, -1).float() - zeros[..., None]) * scales[..., None]
    is_same = torch.allclose(products.flatten(1), net.source.constants[weights].float(), rtol=2**-7, atol=0)
    return (integers, scales, zeros) if is_same else None


def narrow_form(
    integers: torch.Tensor, scales: torch.Tensor, zeros: torch.Tensor
) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """The settings and the arrays of the smallest way to store them exactly."""
    group = integers.shape[1] // scales.shape[1]
    settings: dict[str, Any] = {"weights": "int8", "group": group}
    arrays = {".weights": integers, ".scales": scales}
    if group % 2 == 0 and integers.min() >= -8 and integers.max() <= 7:
        nibbles = (integers + 8).to(torch.uint8)
        is_narrow = torch.equal(scales.bfloat16().float(), scales)
        settings |= {"weights": "int4", "scales": "bf16" if is_narrow else "f32"}
        arrays = {
            ".weights": nibbles[:, 0::2] | nibbles[:, 1::2] << 4,
            ".scales": scales.bfloat16() if is_narrow else scales,
        }
    if zeros.any():
        settings["zero_points"], arrays[".zero_points"] = "yes", zeros
    return settings, arrays


def narrow_linear(
    net: Builder, node: Node, x: Node, bias: Any, settings: dict[str, Any], arrays: dict[str, torch.Tensor]
) -> Layer:
    layer = net.emit("linear", node, [net.layer_of(x)], channels=shape_of(node)[-1], **settings)
    layer.arrays = (
        arrays if bias is None else {**arrays, ".bias": net.constant(bias).float().expand(shape_of(node)[-1])}
    )
    return layer


def has_quantized_rows(x: Node) -> bool:
    return has_quantized_rows(x.all_input_nodes[0]) if operator_of(x) == "view" else bool(quantizer_under(x))


@lowers("linear")
def linear(net: Builder, node: Node, x: Node, weights: Node, bias: Node | None) -> Layer:
    require(not net.is_variable(weights), "its weights must be constants")
    require(len(shape_of(weights)) == 2, "its weights need an axis of output channels")
    if has_quantized_rows(x) and not isinstance(net.source.constants, StandIns):
        if stored := stored_weights(net, weights):
            layer = narrow_linear(net, node, x, bias, *narrow_form(*stored))
            if refusal_of(layer, [([1, shape_of(x)[-1]], "f32")]) is None:
                return layer
        warnings.warn(f"tenlay stores '{label_of(node)}' unquantized: no kernel takes its groups", stacklevel=1)
    if dtype_of(x) == torch.bfloat16:
        return narrow_linear(net, node, x, bias, {"weights": "bf16"}, {".weights": net.source.constants[weights]})
    return arithmetic.linear(net, node, x, weights, bias)


def transposed(net: Builder, matrix: Node) -> Node | None:
    """The constant that it is the transpose of, as in what is left of a linear layer."""
    is_one = not net.is_variable(matrix) and operator_of(matrix) == "permute" and matrix.args[1] == [1, 0]
    return matrix.all_input_nodes[0] if is_one else None


@lowers("mm")
def product(net: Builder, node: Node, a: Node, b: Node) -> Layer:
    weights = transposed(net, b)
    return arithmetic.matmul(net, node, a, b) if weights is None else linear(net, node, a, weights, None)


@lowers("addmm")
def product_and_sum(net: Builder, node: Node, addend: Node, a: Node, b: Node, beta: float, alpha: float) -> Layer:
    weights = transposed(net, b)
    if weights is not None and beta == alpha == 1 and not net.is_variable(addend) and len(shape_of(addend)) == 1:
        return linear(net, node, a, weights, addend)
    layer = times(net, node, product(net, node, a, b), alpha)
    return layer if beta == 0 else net.emit("add", node, [layer, times(net, node, net.operand(node, addend), beta)])
