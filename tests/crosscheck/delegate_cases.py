"""Seeded operators near the delegates' limits, and tenlay's verdicts on them. Shapes are logical PyTorch shapes."""

import math
import os
import random
import subprocess

LIMIT = 65536
MOST_BYTES = 1 << 26  # Larger tensors make Vela slow.


def command_line(case):
    def text(value):
        return ",".join(map(str, value)) if isinstance(value, list) else value

    return [case["operator"], *(f"{name}={text(value)}" for name, value in case.items() if name != "operator")]


def verdicts(case):
    """The line that check_delegates prints for each target."""
    program = os.environ["TENLAY_PROGRAMS"] + "/check_delegates"
    output = subprocess.run([program, *command_line(case)], capture_output=True, text=True, check=True).stdout
    return dict(line.split(maxsplit=1) for line in output.splitlines())


def kernel_of(case):
    return case.get("kernel") or case["weights"][2:]


def output_pixels(case):
    dilation = case.get("dilation", [1, 1])
    axes = zip(case["input"][2:], kernel_of(case), case["stride"], dilation, case["padding"], strict=True)
    return [(size + 2 * pad - (taps - 1) * spacing - 1) // step + 1 for size, taps, step, spacing, pad in axes]


def _shape(rng, rank):
    """Some of its axes multiply to just under or just over a limit."""
    while True:
        shape = [rng.choice([1, 1, 2, 3, 5, 8]) for _ in range(rank)]
        axes = rng.sample(range(rank), rng.randint(1, min(rank, 4)))
        if len(axes) > 1:
            shape[axes[1]] = rng.choice([2, 16, 255, 256, 300, 4096])
        limit = rng.choice([LIMIT] * 6 + [LIMIT // 4, LIMIT // 2, 4 * LIMIT])
        shape[axes[0]] = max(1, limit // math.prod(shape[axis] for axis in axes[1:]) + rng.choice([0, 1]))
        if math.prod(shape) * 4 <= MOST_BYTES:
            return shape


def permute(rng):
    rank = rng.choice([2, 3, 3, 4, 4, 4, 4, 5, 6])
    dtype = rng.choice(["i8", "i8", "i16", "i32"])
    return {"operator": "permute", "input": _shape(rng, rank), "axes": rng.sample(range(rank), rank), "dtype": dtype}


def view(rng):
    shape = _shape(rng, rng.randint(2, 6))
    output = rng.sample(shape, len(shape))
    for _ in range(rng.randrange(len(shape))):
        output[:2] = [output[0] * output[1]]
    return {"operator": "view", "input": shape, "output": output, "dtype": rng.choice(["i8", "i8", "i16", "i32"])}


def _window(rng, kernels, dilations):
    """Windows tile the padded input exactly, as TOSA demands."""
    kernel = list(rng.choice(kernels))[:: rng.choice([1, -1])]
    stride = [rng.choice([1, 1, 1, 2, 3, 3, 4]) for _ in kernel]
    dilation = [rng.choice(dilations) for _ in kernel]
    padded = rng.random() < 0.4
    padding = [min(1, size // 2) * padded for size in kernel]
    steps = [rng.randint(0, 3), rng.randint(0, 3)]
    if rng.random() < 0.15 and math.prod(kernel) < 100:
        axis = rng.randrange(2)
        steps[axis] = (LIMIT - kernel[axis]) // stride[axis] + rng.choice([0, 1])
    spans = [(size - 1) * spacing + 1 for size, spacing in zip(kernel, dilation, strict=True)]
    pixels = [spans[i] + max(steps[i], padding[i]) * stride[i] - 2 * padding[i] for i in range(2)]
    return kernel, pixels, {"stride": stride, "dilation": dilation, "padding": padding}


def _channels(rng, pixels):
    return rng.choice([LIMIT, LIMIT + 1]) if math.prod(pixels) < 30 and rng.random() < 0.4 else rng.choice([1, 3, 8])


def conv(rng):
    kernels = [(1, 1), (1, 1), (3, 3), (3, 3), (32, 2), (33, 2), (64, 1), (65, 1), (64, 64), (64, 65), (4096, 1)]
    kernel, pixels, window = _window(rng, [*kernels, (4097, 1)], [1, 1, 1, 2, 3])
    channels = _channels(rng, pixels)
    groups = rng.choice([1, 1, channels])
    outputs = groups * rng.choice([1, 1, 2]) if groups > 1 else rng.choice([1, 4])
    if groups == 1 and channels < LIMIT and math.prod(pixels) < 30 and rng.random() < 0.3:
        outputs = rng.choice([LIMIT, LIMIT + 1])
    shapes = {"input": [rng.choice([1, 1, 1, 2]), channels, *pixels], "weights": [outputs, channels // groups, *kernel]}
    return {"operator": "conv", **shapes, "groups": groups, **window, "dtype": "i8"}


def pool(rng):
    kernels = [(2, 2), (2, 2), (3, 3), (4, 4), (8, 8), (9, 8), (256, 1), (257, 1), (256, 256), (256, 257)]
    kernel, pixels, window = _window(rng, kernels, [1])
    shape = [rng.choice([1, 1, 1, 2]), _channels(rng, pixels), *pixels]
    del window["dilation"]
    return {"operator": rng.choice(["max_pool", "avg_pool"]), "input": shape, "kernel": kernel, **window, "dtype": "i8"}


def linear(rng):
    """A float layer, an int8 one, or one with weights in blocks. Only a float one may be empty."""
    rows = [rng.choice([1, 1, 2, 3]) for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3, 5, 6]))]
    depth = rng.choice([1, 7, 32, 33])
    switch = rng.choice(["no", "yes"])
    kind = rng.choice(["float", "int8", "blocks"])
    if kind == "float":
        rows = [0, *rows[1:]] if rng.random() < 0.1 else rows
        dtype = rng.choice(["f32", "f32", "f16", "f16", "bf16", "bf16", "f64"])
        settings = {"dtype": dtype, "variable_weights": rng.choice(["no", "no", "no", "yes"])}
    elif kind == "int8":
        scales, bits = rng.choice([("tensor", "8"), ("channel", "8"), ("channel", "4")])
        settings = {"dtype": "i8", "dynamic": rng.choice(["no", "yes"]), "weight_scales": scales, "weight_bits": bits}
    else:
        block = rng.choice([16, 31, 32, 32, 32, 33, 48, 64, 64, 96, 128, 256])
        depth = block * rng.randint(1, 3)
        settings = {"dtype": "i8", "dynamic": "yes", "block": block, "weight_bits": rng.choice(["4", "4", "4", "8"])}
        settings["output_dtype"] = rng.choice(["f32", "f32", "f16", "bf16"])
    shapes = {"input": [*rows, depth], "weights": [rng.choice([1, 5, 8]), depth]}
    return {"operator": "linear", **shapes, **settings, "enable_bf16": switch}


def seeded(make, count):
    rng = random.Random(make.__name__)
    return [make(rng) for _ in range(count)]
