#!/usr/bin/env python3
"""Writes a PyTorch module as a network file for layout_lab, optionally with calibrated int8 weights or float ones."""

import argparse
import importlib
import io
import runpy
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy
import torch

sys.path.append(str(Path(__file__).resolve().parent))  # However this file was found, its parts lie beside it.
from tenlay_export.files import imported_files, noting_reads, write_files
from tenlay_export.floats import float_arrays
from tenlay_export.layers import ExportError, require, spelled
from tenlay_export.quantization import quantize
from tenlay_export.tracing import Tracer
from tenlay_export.translation import translate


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
    text = "\n".join(["tenlay network 1", *(layer.line() for layer in layers), ""])
    write_files([*files, (Path(path), text.encode())], folder, [*sources, *imported_files()])


def load_module(name: str) -> torch.nn.Module:
    source, _, attribute = name.rpartition(":")
    require(bool(source), f"'{name}' is not of the form MODULE:NAME or FILE.py:NAME")
    sys.path.insert(0, str(Path(source).absolute().parent) if source.endswith(".py") else "")
    names = runpy.run_path(source) if source.endswith(".py") else vars(importlib.import_module(source))
    require(attribute in names, f"{source} has no '{attribute}'")
    found: Callable[[], Any] = names[attribute]
    module = found if isinstance(found, torch.nn.Module) else found()
    require(isinstance(module, torch.nn.Module), f"'{name}' gives no torch.nn.Module")
    return module


def load_batches(path: str, sizes: list[int], dtype: str = "float32") -> list[torch.Tensor]:
    try:
        samples = torch.from_numpy(
            numpy.load(path).astype(dtype, casting="same_kind" if dtype == "float32" else "safe")
        )
    except (ValueError, TypeError, EOFError, AttributeError) as error:
        raise ExportError(f"{path}: is no .npy file of {'real numbers' if dtype == 'float32' else dtype}") from error
    fits = list(samples.shape[1:]) == sizes[1:] and samples.dim() > 0 and len(samples) >= sizes[0]
    require(fits, f"{path}: has sizes {spelled(samples.shape)}, which are no samples of an input of {spelled(sizes)}")
    # A last batch that is short is filled with the samples before it.
    return [batch if len(batch) == sizes[0] else samples[-sizes[0] :] for batch in samples.split(sizes[0])]


def sizes(text: str) -> tuple[list[int], str]:
    listed, _, dtype = text.partition(":")
    numbers = [int(number) for number in listed.split(",")]
    if min(numbers) < 1 or dtype not in ("", "float32", "int8", "uint8"):
        raise ValueError(text)
    return numbers, dtype or "float32"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="MODULE:NAME or FILE.py:NAME, of a module or of a function that returns one")
    parser.add_argument("network", help="the file to write")
    parser.add_argument(
        "--input",
        type=sizes,
        action="append",
        required=True,
        help="such as 1,3,224,224 or 1,3,96,96:uint8; once for each",
    )
    parser.add_argument("--float", action="store_true", help="keeps the network in f32, and needs no samples")
    parser.add_argument("--weights", help="the folder for the weights; int8 ones need --calibrate")
    parser.add_argument("--calibrate", action="append", default=[], help="a .npy file of samples; once for each input")
    given = parser.parse_args()
    if given.float and given.calibrate:
        parser.error("--float takes no --calibrate")
    if not given.float and len(given.calibrate) != (len(given.input) if given.weights is not None else 0):
        parser.error("--weights and one --calibrate for each --input go together")
    try:
        batches = [load_batches(path, *form) for path, form in zip(given.calibrate, given.input, strict=False)]
        require(len({len(some) for some in batches}) < 2, "the calibration files hold different numbers of batches")
        examples = [torch.zeros(shape, dtype=getattr(torch, dtype)) for shape, dtype in given.input]
        calibration = zip(*batches, strict=True) if batches else None
        with noting_reads() as sources:
            module = load_module(given.model)
            sources.update(map(Path, given.calibrate))
            export_network(module, examples, given.network, given.weights, calibration, sources, given.float)
    except (ExportError, OSError, ImportError, RuntimeError) as error:
        sys.exit(f"export_network.py: {error}")


if __name__ == "__main__":
    main()
