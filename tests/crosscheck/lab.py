"""Runs layout_lab on what export_network.py writes."""

import copy
import re
from dataclasses import dataclass

import numpy
import torch
from programs import output_of
from tenlay.export import export_network
from torch.utils._pytree import tree_leaves


def lab(*arguments):
    return output_of("layout_lab", *arguments)


@dataclass
class Prediction:
    partitions: int
    crossing_bytes: int
    on_cpu: list[tuple[int, str]]  # The node or line of each that a rule refuses, and its operator.
    without_rule: int
    fails: bool
    transposes: int | None


def predicted(model, target, *options):
    report = lab(model, "--target", target, "--runs", 1, *options)
    summary = re.findall(r" takes .* in (\d+) partitions?\. Bytes that cross: (\d+)\.(.*)", report)[0]
    table = report.partition("Each operator under")[2]
    rows = re.findall(r"(?m)^(\d+) .*  (\S+) +cpu +(?:rejected|needs)", table)
    without_rule = len(re.findall(r"(?m) cpu +no rule$", table))
    transposes = re.search(r"It adds (\d+)", summary[2])
    on_cpu = [(int(place), operator) for place, operator in rows]
    return Prediction(
        int(summary[0]),
        int(summary[1]),
        on_cpu,
        without_rule,
        "toolchain fails" in summary[2],
        int(transposes[1]) if transposes else None,
    )


def run_exported(folder, inputs):
    """The report and the outputs of the folder's net.txt, with its weights."""
    lines = [line.split() for line in (folder / "net.txt").read_text().splitlines()]
    for name, tensor in zip([words[1] for words in lines if words[0] == "input"], inputs, strict=True):
        numpy.save(folder / "weights" / f"{name}.npy", torch.atleast_1d(tensor).numpy())
    report = lab(folder / "net.txt", "--weights", folder / "weights", "--outputs", folder / "out", "--runs", 1)
    count = sum(words[0] == "output" for words in lines)
    return report, [torch.from_numpy(numpy.load(folder / "out" / f"{i}.npy")) for i in range(count)]


def errors_of(module, inputs, folder, as_float=False):
    """Each output's root-mean-square error in the lab, over its own size in PyTorch."""
    export_network(module, inputs, folder / "net.txt", folder / "weights", as_float=as_float)
    _, outputs = run_exported(folder, [tensor for tensor in inputs if tensor.numel()])
    with torch.no_grad():
        expected = (module if isinstance(module, torch.fx.GraphModule) else module.eval())(*copy.deepcopy(inputs))
    errors = []
    for found, wanted in zip(outputs, tree_leaves(expected), strict=True):
        assert found.shape == (wanted.shape or (1,))
        assert (found.dtype == torch.int64) == (wanted.dtype == torch.int64)
        wanted = wanted.float()
        errors.append(((found - wanted).norm() / wanted.norm().clamp(min=1e-9)).item())
    return errors
