"""Turns a traced graph into the layers of a network file."""

from typing import Any

import torch
from torch.fx import Node

from . import arithmetic, movement, prequantized, windows  # noqa: F401 - They fill HANDLERS.
from .builder import Builder, arguments_of, bounds_of, holds_positions
from .floats import float_function
from .functions import is_pointwise
from .layers import (
    ExportError,
    Layer,
    has_several_results,
    is_empty,
    label_of,
    operator_of,
    require,
    sizes_of,
    source_of,
)
from .schemes import Scheme
from .tracing import Tracer

MOST_LAYERS = 32768


def add_input(net: Builder, node: Node) -> Layer:
    value = node.meta["val"]
    is_usable = isinstance(value, torch.Tensor) and (
        value.is_floating_point() or value.dtype in (torch.int8, torch.uint8)
    )
    require(is_usable, "an input must be a tensor of floats, int8 or uint8")
    layer = net.emit("input", node, [], sizes=sizes_of(node))
    if value.is_floating_point():
        return layer if net.source.as_float else net.emit("quantize", node, [layer])
    layer.settings["dtype"], layer.scheme = "i8" if value.dtype == torch.int8 else "u8", Scheme(1, 0)
    if net.source.as_float:
        layer.settings["scale"] = 1
        return net.emit("dequantize", node, [layer])
    if value.dtype == torch.uint8:
        layer = net.emit("requantize", node, [layer])
        layer.scheme = Scheme(1, -128)
    return layer


def add_outputs(net: Builder, node: Node) -> None:
    results: Any = node.args[0]
    require(len(results) > 0, "the module must return a tensor")
    for result in results:
        require(isinstance(result, Node), "an output must be a tensor")
        layer = net.layer_of(result)
        given = layer if holds_positions(layer) or net.source.as_float else net.emit("dequantize", result, [layer])
        net.layers.append(Layer("output", "", [given], result))


def add_operator(net: Builder, node: Node) -> None:
    """What no handler takes may still be a function of one tensor."""
    is_function = net.source.as_float and is_pointwise(node)
    handler = net.handlers.get(operator_of(node), float_function if is_function else None)
    if handler and (layer := handler(net, node, *arguments_of(node))):
        net.record(node, layer)
    elif function := net.function_of(node):
        net.functions[node] = function
        if len(function.steps) == 1 and bounds_of(node) and not net.layer_of(function.root).is_shared:
            net.layer_of(node)  # The layer before may take it, and then the steps after it start from here.
            del net.functions[node]
    else:
        raise ExportError("there is no such operator" if handler is None else "it has no layer in this form")


def translate(tracer: Tracer) -> list[Layer]:
    net = Builder(tracer)
    problems = []
    for node in tracer.graph.nodes:
        is_read = bool(node.users) or (node.op == "placeholder" and not is_empty(node))
        try:
            if node.op == "output":
                add_outputs(net, node)
            elif node not in tracer.variables or not is_read or has_several_results(node):
                continue
            elif node.op == "placeholder":
                net.record(node, add_input(net, node))
            elif tracer.as_float and "quantize" in operator_of(node):
                raise ExportError("the module is quantized, so it cannot be exported as float")
            else:
                add_operator(net, node)
        except ExportError as error:
            problems.append(f"  {source_of(node).target} in '{label_of(node)}': {error}")
            net.record(node, Layer("unknown", "", [], node))
    require(not problems, "\n".join(["a network file cannot express:", *dict.fromkeys(problems)]))
    require(len(net.layers) <= MOST_LAYERS, f"it needs {len(net.layers)} lines, and the most is {MOST_LAYERS}")
    return net.layers
