"""The layers so far, and which of them gives each node's value."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from itertools import filterfalse
from typing import Any, Protocol, TypeVar

import torch
from torch.fx import Node

from .functions import Function, is_pointwise
from .layers import MOVES, Layer, Size, is_empty, label_of, operator_of, require, shape_of, sizes_of, source_of

MOST_AXES = 16
MOST_NAME_BYTES = 200  # So that the names of its files are legal.
FILE_PARTS = ("weights", "scales", "bias", "table", "gains", "offsets")
ACTIVATIONS: dict[tuple[float, float], str] = {(0, math.inf): "relu", (0, 6): "relu6"}

# By operator. Each takes the builder, the node, and all of the operator's arguments in order.
Handler = TypeVar("Handler", bound=Callable[..., Any])
HANDLERS: dict[str, Callable[..., Any]] = {}


def translates(*operators: str, table: dict[str, Callable[..., Any]] = HANDLERS) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        table.update(dict.fromkeys(operators, handler))
        return handler

    return register


def arguments_of(node: Node) -> list[Any]:
    node = source_of(node)
    operator: Any = node.target
    defaults = {item.name: item.default_value for item in operator._schema.arguments}
    return list({**defaults, **dict(zip(defaults, node.args, strict=False)), **node.kwargs}.values())


def bounds_of(node: Node) -> tuple[float, float] | None:
    """Of an operator that clamps between plain numbers."""
    name = operator_of(node)
    if name not in ("relu", "hardtanh", "clamp") or len(node.all_input_nodes) > 1:
        return None
    low, high = (0, None) if name == "relu" else arguments_of(node)[1:]
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    return (low, high) if low <= high else None


class Source(Protocol):
    """What lowering must know of a graph."""

    as_float: bool  # Whether operators stay in float, or all become int8.
    variables: set[Node]

    @property
    def constants(self) -> Mapping[Node, Any]: ...


class Builder:
    handlers: Mapping[str, Callable[..., Any]] = HANDLERS

    def __init__(self, source: Source) -> None:
        self.source = source
        self.layers: list[Layer] = []
        self.made: dict[Node, Layer] = {}
        self.functions: dict[Node, Function] = {}  # Each gets a layer only when something else reads it.
        self.joins: dict[tuple[Any, ...], Layer] = {}  # By their axis and their parts.
        self.names: set[str] = set()
        self.tries: Counter[str] = Counter()  # How many names each stem has given.

    def name_for(self, kind: str, node: Node) -> str:
        """No other layer has it, or a file of the same name."""
        stem = re.sub(r"[^\w.]", "_", label_of(node)).lower().encode()[:MOST_NAME_BYTES].decode(errors="ignore")
        while True:
            number = self.tries[stem]
            self.tries[stem] += 1
            name = f"{stem}.{kind}{number if number > 1 else ''}" if number else stem
            if self.names.isdisjoint(claimed := [name, *(f"{name}.{part}" for part in FILE_PARTS)]):
                self.names.update(claimed)
                return name

    def emit(self, kind: str, node: Node, inputs: list[Layer], **settings: Any) -> Layer:
        value = node.meta["val"]
        require(not is_empty(node), "a tensor must have elements")
        require(
            max(value.dim(), len(settings.get("sizes", ()))) <= MOST_AXES, f"a tensor can have at most {MOST_AXES} axes"
        )
        require(not value.is_complex(), "a tensor must be real")
        require(kind in MOVES or not any(map(holds_positions, inputs)), "positions can only be rearranged and returned")
        self.layers.append(Layer(kind, self.name_for(kind, node), inputs, node, settings))
        return self.layers[-1]

    def record(self, node: Node, layer: Layer) -> Layer:
        self.made[node] = layer
        layer.is_shared |= len(node.users) > 1
        return layer

    def is_variable(self, operand: Any) -> bool:
        return isinstance(operand, Node) and operand in self.source.variables

    def constant(self, operand: Any) -> Any:
        """In float64, from a node or a plain number."""
        require(not self.is_variable(operand), "its weights must be constants")
        if operand is None:
            return None
        values = self.source.constants[operand].detach() if isinstance(operand, Node) else torch.tensor(operand)
        require(not values.is_complex(), "a tensor must be real")
        return values.double()

    def holding(self, node: Node, values: torch.Tensor) -> Layer:
        layer = self.emit("constant", node, [], sizes=list(values.shape) or [1])
        layer.weights = torch.atleast_1d(values)
        if self.source.as_float:
            layer.settings["dtype"] = "f32"
        return layer

    def operand(self, node: Node, value: Any) -> Layer:
        """Of an operator that also takes a plain number."""
        return self.layer_of(value) if isinstance(value, Node) else self.holding(node, self.constant(value))

    def function_of(self, node: Node) -> Function | None:
        """If it depends only on the same element of one tensor. In a float network, only a clamp is one."""
        if self.source.as_float:
            return self.continuing({}, node) if bounds_of(node) else None
        return self.continuing(self.functions, node)

    def continuing(self, earlier: dict[Node, Function], node: Node) -> Function | None:
        """The same, where it goes on from any of these functions that it reads."""
        if not is_pointwise(node):
            return None
        parts = [earlier.get(x, Function(x)) for x in filter(self.is_variable, node.all_input_nodes)]
        if any(part.root is not parts[0].root for part in parts) or shape_of(parts[0].root) != shape_of(node):
            return None
        for constant in filterfalse(self.is_variable, node.all_input_nodes):
            values = self.constant(constant).flatten()
            if len(values) == 0 or (values != values[0]).any():
                return None
        return Function(parts[0].root, (*dict.fromkeys(step for part in parts for step in part.steps), node))

    def layer_of(self, node: Any) -> Layer:
        require(isinstance(node, Node), "an operand must be a tensor")
        if node in self.made:
            return self.made[node]
        if node not in self.functions:
            return self.record(node, self.holding(node, self.constant(node)))
        function = self.functions[node]
        source = self.layer_of(function.root)
        if len(function.steps) == 1 and (bounds := bounds_of(node)):
            return self.record(node, self.clamped(source, node, bounds))
        layer = self.emit("lookup", node, [source], **({"function": name} if (name := function.name()) else {}))
        layer.function = partial(function.evaluate, self.source.constants)
        return self.record(node, layer)

    def clamped(self, source: Layer, node: Node, bounds: tuple[float, float]) -> Layer:
        """Within the layer before, if that can be."""
        name = ACTIVATIONS.get(bounds)
        sides = {side: value for side, value in zip(("low", "high"), bounds, strict=True) if math.isfinite(value)}
        if not can_fold_into(source, {"conv", "transposed_conv", "linear", "add", "sub", "mul"}):
            return self.emit(name, node, [source]) if name else self.emit("clamp", node, [source], **sides)
        source.settings |= {"activation": name} if name else sides
        source.node = node
        return source

    def viewing(self, kind: str, node: Node, layer: Layer, read_sizes: list[Size], **settings: Any) -> Layer:
        """A reshape or a slice of a layer that has these sizes."""
        view = self.emit(kind, node, [layer], **settings)
        view.read_sizes = list(read_sizes)
        return view

    def reshaped(self, node: Node, layer: Layer, before: list[Size], after: list[Size]) -> Layer:
        return layer if before == after else self.viewing("reshape", node, layer, before, sizes=after)

    def reading(self, x: Node, node: Node, sizes: list[Size]) -> Layer:
        """The value of `x` in these sizes."""
        return self.reshaped(node, self.layer_of(x), sizes_of(x), sizes)

    def giving(self, node: Node, layer: Layer, sizes: list[Size]) -> Layer:
        """A layer of these sizes, in those of `node`."""
        return self.reshaped(node, layer, sizes, sizes_of(node))


def holds_positions(layer: Layer) -> bool:
    return not layer.node.meta["val"].is_floating_point() and layer.lineage()[-1].kind in ("arg_max", "arg_min")


def can_fold_into(layer: Layer, kinds: set[str]) -> bool:
    is_clamped = not layer.settings.keys().isdisjoint(("activation", "low", "high"))
    return layer.kind in kinds and not (layer.is_shared or is_clamped or layer.scheme)


def axis_of(x: Node, axis: int) -> int:
    return axis % max(len(shape_of(x)), 1)
