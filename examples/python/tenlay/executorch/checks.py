"""Asks the library whether it takes some layers. Its specs' checks are the only ones."""

from dataclasses import replace
from typing import Any

from .._core import Error, outputs_of_text
from ..export.layers import Layer, Size, text_of
from .sizes import at_bounds


def refusal_of(layer: Layer, inputs: list[tuple[list[Size], str]], bounds: dict[Any, int] | None = None) -> str | None:
    """Why a layer alone is refused, on inputs of these sizes and dtypes."""
    sources = [
        Layer("input", f"in{i}", [], layer.node, {"sizes": sizes, "dtype": dtype, **scheme_of(source)})
        for i, (source, (sizes, dtype)) in enumerate(zip(layer.inputs, inputs, strict=True))
    ]
    try:
        outputs_of_text(text_of(at_bounds([*sources, replace(layer, name="it", inputs=sources)], bounds or {})))
    except Error as error:
        return str(error)
    return None


def scheme_of(layer: Layer) -> dict[str, Any]:
    return layer.scheme._asdict() if layer.scheme else {}
