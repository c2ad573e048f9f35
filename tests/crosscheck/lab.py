"""Runs layout_lab on what export_network.py writes."""

import os
import subprocess

import numpy
import torch


def lab(*arguments):
    command = [os.environ["TENLAY_PROGRAMS"] + "/layout_lab", *map(str, arguments)]
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def run_exported(folder, inputs):
    """The report and the outputs of the folder's net.txt, with its weights."""
    lines = [line.split() for line in (folder / "net.txt").read_text().splitlines()]
    for name, tensor in zip([words[1] for words in lines if words[0] == "input"], inputs, strict=True):
        numpy.save(folder / "weights" / f"{name}.npy", torch.atleast_1d(tensor).numpy())
    report = lab(folder / "net.txt", "--weights", folder / "weights", "--outputs", folder / "out", "--runs", 1)
    count = sum(words[0] == "output" for words in lines)
    return report, [torch.from_numpy(numpy.load(folder / "out" / f"{i}.npy")) for i in range(count)]
