"""Writes a PyTorch module as a network file, optionally with calibrated int8 weights or float ones."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy
import torch

from .files import imported_files, write_files
from .floats import float_arrays
from .layers import require, text_of
from .quantization import quantize
from .tracing import Tracer
from .translation import translate


def as_npy(array: numpy.ndarray) -> bytes:
    file = io.BytesIO()
    numpy.save(file, array)
    return file.getvalue()


def export_network(
    module: torch.nn.Module,
    example_inputs: Sequence[torch.Tensor],
    path: str | Path,
    weights: str | Path | None = None,
    calibration: Iterable[Sequence[torch.Tensor]] | None = None,
    sources: Iterable[Path] = (),
    as_float: bool = False,
) -> None:
    """Writes the network file and, if `weights` names a folder, its weights there: int8, or f32 if `as_float`.

    Each item of `calibration` is one set of inputs; without it, the example inputs serve. A module that PT2E has
    quantized keeps its scales, and only the tensors that have none are calibrated. It overwrites no imported
    file and none of `sources`. Raises ExportError, and changes no file, if it cannot express the module or write it.
    """
    tracer = Tracer(module, example_inputs, as_float)
    for inputs in [example_inputs] if calibration is None else calibration:
        tracer.observe(inputs)
    require(tracer.batches > 0, "there are no inputs to calibrate on")
    layers = translate(tracer)

    folder = None if weights is None else Path(weights)
    files = []
    if folder is not None:
        arrays = float_arrays(layers) if as_float else quantize(layers, tracer)
        files = [(folder / name, as_npy(data)) for name, data in arrays.items()]
    write_files([*files, (Path(path), text_of(layers).encode())], folder, [*sources, *imported_files()])
