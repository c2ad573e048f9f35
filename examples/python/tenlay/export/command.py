"""Writes a PyTorch module as a network file for the lab, optionally with calibrated int8 weights or float ones."""

import argparse
import importlib
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import torch

from .files import noting_reads
from .layers import ExportError, require, spelled
from .network_file import export_network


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


def main(arguments: list[str], program: str) -> None:
    parser = argparse.ArgumentParser(program, description=__doc__)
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
    given = parser.parse_args(arguments)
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
        sys.exit(f"{program}: {error}")
