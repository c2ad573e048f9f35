"""Turns some of a program's nodes into a network, with the exporter's own handlers."""

from dataclasses import dataclass

import torch
from torch.fx import Node

from .._core import Error, outputs_of_text
from ..export.layers import (
    ExportError,
    Layer,
    has_several_results,
    operator_of,
    require,
    size_of,
    sizes_of,
    source_of,
    text_of,
)
from ..export.translation import add_operator
from . import edge_operators, quantized  # noqa: F401 - They fill the table of handlers.
from .builder import FLOATS, DelegateBuilder, Part, dtype_of
from .linear import quantizer_under
from .sizes import at_bound, at_bounds, bounds_in, vary_lines

TAKE_SIZES = {"view", "unsafe_view", "expand", "slice", "select", "as_strided", "native_group_norm"}
GIVE_INTEGERS = {"quantize_per_tensor", "argmax", "argmin", "max", "min"}


@dataclass
class Network:
    layers: list[Layer]
    text: str  # With no `array` lines.


def check_types(net: DelegateBuilder, node: Node) -> None:
    """The handlers take any tensor for real numbers, and any other argument for a constant."""
    name = operator_of(node)
    require(dtype_of(node) in FLOATS or name in GIVE_INTEGERS, f"it gives {dtype_of(node) or 'no tensor'}")
    for x in filter(net.is_variable, source_of(node).all_input_nodes):
        if dtype_of(x) is None:
            require(name in TAKE_SIZES, "its settings must not vary")
        else:
            require(dtype_of(x) in FLOATS or name == "dequantize_per_tensor", f"it takes {dtype_of(x)}")


def add_input(net: DelegateBuilder, node: Node) -> None:
    names = {**FLOATS, torch.int8: "i8"}
    require(dtype_of(node) in names, f"it takes {dtype_of(node)}")
    net.record(node, net.emit("input", node, [], sizes=sizes_of(node), dtype=names[dtype_of(node)]))


def add_node(net: DelegateBuilder, node: Node) -> None:
    if quantizer := quantizer_under(node):  # The layers that read it quantize their own rows.
        original = net.record(node, net.layer_of(quantizer[0].all_input_nodes[0]))
        original.is_shared = True
        return
    check_types(net, node)
    add_operator(net, node)
    function = net.continuing(net.tables, node) if dtype_of(node) in FLOATS else None
    if function and dtype_of(function.root) == torch.int8:
        net.tables[node] = function


def needed(layers: list[Layer]) -> list[Layer]:
    kept = {layer for layer in layers if layer.kind in ("input", "output")}
    for layer in reversed(layers):
        if layer in kept:
            kept.update(layer.inputs)
    return [layer for layer in layers if layer in kept]


def lowered(part: Part, inputs: list[Node], nodes: list[Node], outputs: list[Node]) -> Network:
    """Raises ExportError if a handler refuses a node, or the library a layer. `nodes` are variables, in order."""
    net = DelegateBuilder(part)
    for node in inputs:
        if dtype_of(node) is not None:
            add_input(net, node)
    inner = {member for node in nodes for member in quantizer_under(node)[:-1]}
    for node in nodes:
        if node not in inner and not has_several_results(node):
            add_node(net, node)
    results = [Layer("output", "", [net.layer_of(node)], node) for node in outputs]
    layers = needed(net.layers + results)

    bounds = bounds_in([*inputs, *nodes])
    integers = [size_of(node) for node in inputs if dtype_of(node) is None]
    varying = [f"{line}\n" for layer in layers for line in vary_lines(layer, integers)]
    text = text_of(at_bounds(layers, bounds)) + "".join(varying)
    try:
        found = [(list(side["shape"]), f"torch.{side['dtype']}") for side in outputs_of_text(text)]
    except Error as error:
        raise ExportError(str(error)) from error
    wanted = [(at_bound(sizes_of(node), bounds), str(dtype_of(node))) for node in outputs]
    require(found == wanted, f"its layers would give {found}, and not {wanted}")
    return Network(layers, text)
