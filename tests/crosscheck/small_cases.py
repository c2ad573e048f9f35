"""Seeded operators of every kind and setting, small enough for ExecuTorch to lower and run."""

import delegate_cases as cases


def _shape(rng, ranks=(1, 2, 3, 4, 4, 4, 5)):
    return [rng.choice([1, 2, 3, 6]) for _ in range(rng.choice(ranks))]


def _image(rng, least):
    shape = [rng.choice([1, 1, 2]), rng.choice([1, 1, 4, 6]), *(size + rng.choice([0, 0, 3, 8]) for size in least)]
    return {"input": shape} | ({"order": rng.choice([[0, 1, 2, 3], cases.CHANNELS_LAST])} if len(shape) == 4 else {})


def conv(rng):
    kernel = [rng.choice([1, 2, 3]) for _ in range(rng.choice([1, 2, 2, 2]))]
    window = {name: [rng.choice([1, 1, 1, 2, 3]) for _ in kernel] for name in ("stride", "dilation")}
    window["padding"] = [rng.choice([0, size // 2]) for size in kernel]
    case = {"operator": "conv", **_image(rng, cases.spans_of({"kernel": kernel, **window})), **window}
    channels = case["input"][1]
    groups = rng.choice([1, 1, channels, 2 - channels % 2])
    outputs = groups * rng.choice([1, 2, 9])
    if rng.random() < 0.65:
        return case | {"groups": groups, "weights": [outputs, channels // groups, *kernel]}
    added = [rng.choice([0, 0, max(pair) - 1]) for pair in zip(window["stride"], window["dilation"], strict=True)]
    case |= {"transposed": "yes", "output_padding": added, "groups": groups}
    case["weights"] = [channels, outputs // groups, *kernel]
    return case if min(cases.output_pixels(case)) > 0 else conv(rng)


def pool(rng):
    kernel = [rng.choice([1, 2, 3, 3]) for _ in range(2)]
    case: dict = {"kernel": kernel, "stride": [rng.choice([1, 1, 2, 3]) for _ in kernel]}
    case |= {"padding": [rng.choice([0, size // 2]) for size in kernel], "ceil_mode": rng.choice(["no"] * 4 + ["yes"])}
    if rng.random() < 0.5:
        case |= {"operator": "max_pool", "dilation": [rng.choice([1] * 6 + [2]) for _ in kernel]}
    else:
        case |= {"operator": "avg_pool", "count_padding": rng.choice(["no", "no", "yes"])}
        case |= rng.choice([{}, {}, {}, {"divisor": kernel[0] * kernel[1]}, {"divisor": 5}])
    return case | _image(rng, cases.spans_of(case))


def arithmetic(rng):
    shape = _shape(rng)
    rank = len(shape)
    by_channel = [size if axis == 1 else 1 for axis, size in enumerate(shape)]
    name = rng.choice(["mean", "mean", *cases.REDUCTIONS])
    axes = rng.choice([[2, 3]] * 3 * (rank == 4) + [[rng.randrange(rank)]])[: 1 if name.startswith("arg") else 2]
    other = rng.choice([shape, shape, by_channel, [1], shape[-1:]])
    choices = [
        {"operator": rng.choice(cases.BINARY), "other": other},
        {"operator": rng.choice(cases.BINARY), "other": other},
        {"operator": "activation", "function": rng.choice(cases.FUNCTIONS)},
        {"operator": "activation", "function": rng.choice(cases.FUNCTIONS)},
        {
            "operator": rng.choice(["softmax"] * 3 + ["log_softmax"]),
            "axis": rng.choice([rank - 1, rng.randrange(rank)]),
        },
        {"operator": name, "axes": axes, "keep_axes": rng.choice(["yes", "yes", "no"])},
        {"operator": rng.choice(["layer_norm", "clamp"])},
        {"operator": "matmul", "input": [*shape, 4], "other": [*shape[:-1], 4, 3]},
    ]
    case = {"input": shape, **rng.choice(choices)}
    if len(case["input"]) == 4 and case["operator"] != "matmul" and rng.random() < 0.4:
        case["order"] = cases.CHANNELS_LAST
        case |= {"other_order": cases.CHANNELS_LAST} if len(case.get("other", [])) == 4 else {}
    return case


def movement(rng):
    shape = _shape(rng)
    rank = len(shape)
    steps = [rng.choice([1, 1, 1, 1, 2]) for _ in shape]
    sizes = [max(size // step - rng.randrange(2), 1) for size, step in zip(shape, steps, strict=True)]
    sides = {end: [rng.randrange(3) for _ in shape] for end in ("before", "after")}
    border = {"input": [1, 2, 5, 5], "before": [0, 0, 1, 2], "after": [0, 0, 2, 1]}
    sampling = rng.choice([("nearest", "origins"), ("bilinear", "centers"), ("bilinear", "corners")])
    resize = {"output": [rng.choice([3, 8, 16])] * 2, "mode": sampling[0], "sampling": sampling[1]}
    choices = [
        {"operator": "permute", "input": [*shape, 2, 3][-5:], "axes": [*range(min(rank + 2, 5))][::-1]},
        {"operator": "view", "output": [1, *shape[::-1]]},
        {"operator": "flip", "input": [2, *shape], "axes": [0]},
        {"operator": "slice", "input": [*shape[:-1], shape[-1] + 4], "sizes": sizes, "steps": steps},
        {"operator": "pad", "mode": "constant", **sides, "after": [1] * rank},
        {"operator": "pad", "mode": rng.choice(["reflect", "edge"]), **border},
        {"operator": "concatenate", "other": shape, "axis": rng.randrange(rank)},
        {"operator": "resize", "input": [1, 3, 4, 4], **resize},
    ]
    return {"input": shape, **rng.choice(choices)}


def plain_linear(rng):
    return {"operator": "linear", "input": [*_shape(rng, (1, 1, 2, 4)), 7], "weights": [rng.choice([1, 5]), 7]}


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


def of_dtypes(make, *dtypes):
    def typed(rng):
        return make(rng) | {"dtype": rng.choice(dtypes)}

    typed.__name__ = make.__name__
    return typed
