"""Seeded operators near the limits of an Ethos-U, and of the kinds that models have. Only Vela is quick on them."""

import math

import delegate_cases as cases

LIMIT = 65536
MOST_BYTES = 1 << 26  # Larger tensors make Vela slow.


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


def _any_shape(rng, ranks=(1, 2, 3, 3, 4, 4, 4, 5)):
    """A compiler makes a command for each index before the last three axes, so those are few."""
    rank = rng.choice(ranks)
    while True:
        shape = _shape(rng, rank) if rng.random() < 0.6 else [rng.choice([1, 1, 2, 7, 127, 128]) for _ in range(rank)]
        if math.prod(shape[:-3]) <= 16 and math.prod(shape) * 4 <= MOST_BYTES:
            return shape


def _dtype(rng, *more):
    return rng.choice(["i8", "i8", "i8", "i16", *more])


def _sometimes(rng, name, share=0.1):
    return {name: "yes"} if rng.random() < share else {}


def permute(rng):
    rank = rng.choice([2, 3, 3, 4, 4, 4, 4, 5, 6])
    dtype = rng.choice(["i8", "i8", "i16", "i32"])
    return {"operator": "permute", "input": _shape(rng, rank), "axes": rng.sample(range(rank), rank), "dtype": dtype}


def view(rng):
    shape = _shape(rng, rng.randint(2, 6))
    output = rng.sample(shape, len(shape))
    for _ in range(rng.randrange(len(shape))):
        output[:2] = [output[0] * output[1]]
    return {"operator": "view", "input": shape, "output": output, "dtype": _dtype(rng, "i32")}


def _window(rng, kernels, dilations):
    kernel = list(rng.choice(kernels))[:: rng.choice([1, -1])]
    stride = [rng.choice([1, 1, 1, 2, 3, 4, 5, 16]) for _ in kernel]
    dilation = [rng.choice(dilations) if math.prod(kernel) < 100 else 1 for _ in kernel]
    spans = [(size - 1) * spacing + 1 for size, spacing in zip(kernel, dilation, strict=True)]
    padding = [0, 0] if rng.random() < 0.5 else [rng.choice([0, min(1, span // 2), span // 2]) for span in spans]
    steps = [rng.randint(0, 3), rng.randint(0, 3)]
    if rng.random() < 0.12 and math.prod(kernel) < 100 and max(stride) <= 3:
        axis = rng.randrange(2)
        steps[axis] = (LIMIT - kernel[axis]) // stride[axis] + rng.choice([0, 1, 5000])
    pixels = [max(spans[i] + steps[i] * stride[i] - 2 * padding[i] + rng.randrange(stride[i]), 1) for i in range(2)]
    return kernel, pixels, {"stride": stride, "dilation": dilation, "padding": padding}


def _channels(rng, pixels):
    return (
        rng.choice([LIMIT, LIMIT + 1]) if math.prod(pixels) < 30 and rng.random() < 0.2 else rng.choice([1, 3, 8, 40])
    )


def conv(rng):
    kernels = [(1, 1), (1, 1), (3, 3), (3, 3), (3, 3), (7, 7), (33, 2), (65, 1), (80, 1), (64, 65), (4097, 1)]
    kernel, pixels, window = _window(rng, kernels, [1, 1, 1, 2, 3, 12])
    channels = _channels(rng, pixels)
    groups = rng.choice([1, 1, channels, 2 if channels in (8, 40) else 1])
    outputs = groups * rng.choice([1, 1, 2]) if groups > 1 else rng.choice([1, 4, 100])
    if groups == 1 and channels < LIMIT and math.prod(pixels) < 30 and rng.random() < 0.2:
        outputs = rng.choice([LIMIT, LIMIT + 1])
    shapes = {"input": [rng.choice([1, 1, 1, 2]), channels, *pixels], "weights": [outputs, channels // groups, *kernel]}
    variable = _sometimes(rng, "variable_weights", 0.2 * (math.prod(kernel + pixels) * outputs < 10000))
    return {"operator": "conv", **shapes, "groups": groups, **window, **variable, "dtype": _dtype(rng)}


def transposed_conv(rng):
    kernel = list(rng.choice([(1, 1), (1, 3), (2, 2), (3, 3), (4, 4), (1, 400), (65, 2), (16, 16)]))
    stride = list(rng.choice([(1, 1), (2, 2), (2, 2), (2, 2), (1, 2), (1, 2), (3, 3), (8, 8)]))
    pixels = [rng.choice([1, 1, 5, 40]), rng.choice([5, 40, 300, 300, LIMIT // 2, LIMIT // 2 + 1, LIMIT + 1])]
    if pixels[1] > 300:
        pixels[0], kernel, stride = 1, [min(size, 3) for size in kernel], [min(step, 2) for step in stride]
    order = rng.choice([1, -1])
    kernel, stride, pixels = kernel[::order], stride[::order], pixels[::order]
    channels, groups = rng.choice([(2, 1), (2, 1), (8, 1), (8, 2)])
    return {
        "operator": "conv",
        "transposed": "yes",
        "input": [rng.choice([1, 1, 1, 2]), channels, *pixels],
        "weights": [channels, rng.choice([1, 4]), *kernel],
        "groups": groups,
        "stride": stride,
        "padding": [rng.choice([0, (size - 1) // 2]) for size in kernel],
        "output_padding": [rng.choice([0, 0, step - 1]) for step in stride],
        **_sometimes(rng, "variable_weights", 0.1 * (max(pixels) < 100)),
        "dtype": _dtype(rng),
    }


def linear(rng):
    depth, outputs = rng.choice([(64, 32), (1280, 1000), (LIMIT, 4), (LIMIT + 1, 4), (4, LIMIT + 1)])
    rows = (
        rng.choice([[1], [4], [2, 197], [LIMIT + 1], [2 * LIMIT]]) if depth * outputs < 5000 else [rng.choice([1, 3])]
    )
    variable = _sometimes(rng, "variable_weights", 0.3 * (math.prod(rows) < 5))
    return {
        "operator": "linear",
        "input": [*rows, depth],
        "weights": [outputs, depth],
        **variable,
        "dtype": _dtype(rng),
    }


def pool(rng):
    kernels = [(1, 1), (2, 2), (3, 3), (3, 3), (4, 4), (8, 8), (9, 8), (25, 5), (256, 1), (257, 1), (256, 257)]
    kernel, pixels, window = _window(rng, kernels, [1])
    del window["dilation"]
    case = {"input": [rng.choice([1, 1, 1, 2]), _channels(rng, pixels), *pixels], "kernel": kernel, **window}
    case |= _sometimes(rng, "ceil_mode", 0.2) | {"dtype": _dtype(rng)}
    if rng.random() < 0.5:
        return {"operator": "max_pool", **case}
    return {"operator": "avg_pool", **case, **_sometimes(rng, "count_padding", 0.3)}


def matmul(rng):
    sides = [rng.choice([1, 2, 64]) for _ in range(3)]
    sides[rng.randrange(3)] = rng.choice([197, LIMIT, LIMIT + 1])
    batch = rng.choice([[], [1], [3], [2, 2]])
    return {"operator": "matmul", "input": batch + sides[:2], "other": batch + sides[1:], "dtype": _dtype(rng)}


def reduce(rng):
    name, shape = rng.choice(["sum", "sum", "max", "min", "arg_max"]), _any_shape(rng, (2, 3, 3, 4, 4, 4, 5))
    axes = sorted(rng.sample(range(len(shape)), 1 if name == "arg_max" else rng.randint(1, 2)))
    return {"operator": name, "input": shape, "axes": axes, "dtype": _dtype(rng) if name != "arg_max" else "i8"}


def resize(rng):
    pixels = [rng.choice([1, 2, 5, 16, 33, 720]), rng.choice([1, 2, 5, 16, 33, 1280, 9000])]
    sampling = rng.choice(["origins", "centers", "corners"])
    ends, factors = (
        sampling == "corners",
        [rng.choice([1, 2, 2, 2, 2, 2, 4, 4, 3, 8, 8, 16, 1.5, 0.5, 1 / 15, 1 / 16, 300])] * 2,
    )
    factors[0] = rng.choice([factors[0]] * 4 + [1, 2, 4])
    output = [max(round((size - ends) * times) + ends, 1) for size, times in zip(pixels, factors, strict=True)]
    output = [size + (rng.random() < 0.1) for size in output]
    if math.prod(output) > 1 << 22:
        return resize(rng)
    return {
        "operator": "resize",
        "input": [rng.choice([1, 1, 1, 2]), rng.choice([1, 3, 8]), *pixels],
        "output": output,
        "mode": rng.choice(["nearest", "bilinear"]),
        "sampling": sampling,
        "dtype": _dtype(rng),
    }


def flip(rng):
    shape = _any_shape(rng)
    axes = sorted(rng.sample(range(len(shape)), rng.choice([1, 1, min(2, len(shape))])))
    return {"operator": "flip", "input": shape, "axes": axes, "dtype": _dtype(rng, "i32")}


def binary(rng, names=("add", "sub", "mul", "minimum", "maximum")):
    shape = _any_shape(rng)
    sides = [[1 if rng.random() < 0.2 else size for size in shape] for _ in range(2)]
    other = sides[1][rng.choice([0, 0, len(shape) - 1]) :]
    return {"operator": rng.choice(names), "input": sides[0], "other": other, "dtype": _dtype(rng, "i32")}


def pad(rng):
    shape = _any_shape(rng, (1, 2, 3, 4, 4))
    before, after = ([rng.choice([0, 0, 1, 3]) for _ in shape] for _ in range(2))
    before[-1] += 1
    return {
        "operator": "pad",
        "input": shape,
        "before": before,
        "after": after,
        "mode": "constant",
        "dtype": _dtype(rng, "i32"),
    }


def concatenate(rng):
    shape = _any_shape(rng)
    axis = rng.randrange(len(shape))
    other = [*shape[:axis], rng.choice([1, 5]), *shape[axis + 1 :]]
    return {"operator": "concatenate", "input": shape, "other": other, "axis": axis, "dtype": _dtype(rng, "i32")}


def _with_same_or_no_padding(make, rng):
    """A .tflite file can only say SAME or VALID. A case's padding is the same on both sides."""
    while True:
        case = {name: value for name, value in make(rng).items() if name not in ("ceil_mode", "count_padding")}
        axes = list(zip(case["input"][2:], cases.spans_of(case), case["stride"], strict=True))
        if case.get("transposed"):
            totals = [max(span - stride, 0) for _, span, stride in axes]
            case["output_padding"] = [max(stride - span, 0) for _, span, stride in axes]
            case["groups"] = 1
        else:
            totals = [max(span - 1 - (size - 1) % stride, 0) for size, span, stride in axes]
        case["padding"] = [total // 2 * any(case["padding"]) for total in totals]
        if not (any(case["padding"]) and any(total % 2 for total in totals)) and min(cases.output_pixels(case)) > 0:
            return case


def tflite_window(rng):
    return _with_same_or_no_padding(rng.choice([conv, conv, pool, pool, transposed_conv]), rng)


def tflite_reduce(rng):
    case = reduce(rng)
    name = rng.choice(["mean", "mean", "arg_min" if len(case["axes"]) == 1 else "mean"] + [case["operator"]] * 3)
    if rng.random() < 0.3:
        case["input"] = [
            rng.choice([1, 2, 7, 64, 4096, 4097][: 4 if axis else 6]) for axis in range(len(case["input"]))
        ]
        rng.shuffle(case["input"])
    if len(case["input"]) == 4:
        case |= {"input": [case["input"][axis] for axis in (0, 3, 1, 2)], "order": cases.CHANNELS_LAST}
    return case | {"operator": name, "keep_axes": "no" if name.startswith("arg") else "yes"}


def tflite_other(rng):
    shape, dtype = _any_shape(rng), _dtype(rng, "u8", "u8", "i32", "f32")
    steps = [rng.choice([1, 1, 1, 2]) for _ in shape]
    sizes = [max(size // step - rng.randrange(2), 1) for size, step in zip(shape, steps, strict=True)]
    functions = [name for name in cases.FUNCTIONS if name not in ("hard_sigmoid", "silu")]
    sides = {end: [rng.randrange(min(size, 3)) for size in shape] for end in ("before", "after")}
    choices = [
        {"operator": "activation", "function": rng.choice(functions)},
        {"operator": "activation", "function": rng.choice(functions)},
        {"operator": rng.choice(["softmax", "softmax", "softmax", "log_softmax"])},
        {"operator": "requantize", "to": "i8" if dtype == "f32" else rng.choice(["i8", "u8", "i16", "f32"])},
        {"operator": "slice", "sizes": sizes, "steps": steps},
        {"operator": "pad", "mode": rng.choice(["reflect", "symmetric"]), **sides},
        binary(rng, cases.BINARY),
    ]
    return {"input": shape, **rng.choice(choices), "dtype": dtype}
