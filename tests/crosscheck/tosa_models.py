"""Writes a case as a TOSA 1.0 model, the form in which ExecuTorch hands it to Vela. Images are channels-last there."""

import math

import delegate_cases as cases
import numpy as np
import tosa_serializer as ts

INT8, INT32, INT48 = ts.DType.INT8, ts.DType.INT32, ts.DType.INT48
DTYPES = {"i8": INT8, "i16": ts.DType.INT16, "i32": INT32}
NANS = {"nan_mode": ts.NanPropagationMode.PROPAGATE}


class Model:
    def __init__(self, dtype):
        self.graph = ts.TosaSerializer("", targetMajor=1, targetMinor=0, targetPatch=0, targetDraft=False)
        self.dtype = DTYPES[dtype]
        self.sizes = {}
        self.dtypes = {}

    def _known(self, name, sizes, dtype):
        self.sizes[name], self.dtypes[name] = list(sizes), dtype
        return name

    def input(self, sizes, dtype=None):
        name = self._known(f"t{len(self.sizes)}", sizes, dtype or self.dtype)
        self.graph.addInputTensor(ts.TosaSerializerTensor(name, sizes, self.dtypes[name], data=None))
        return name

    def constant(self, values, dtype=INT8):
        name = self._known(f"t{len(self.sizes)}", np.shape(values), dtype)
        self.graph.addConst(self.sizes[name], dtype, values, name)
        return name

    def shape(self, numbers):
        return self.constant(numbers, ts.DType.SHAPE)

    def zero(self, like):
        return self.constant([0], self.dtypes[like])

    def add(self, operator, attribute, operands, sizes=None, dtype=None, **settings):
        """By default, the result is like the first operand."""
        attributes = ts.TosaSerializerAttribute()
        getattr(attributes, attribute + "Attribute")(**settings)
        sizes, dtype = self.sizes[operands[0]] if sizes is None else sizes, dtype or self.dtypes[operands[0]]
        self.last = self.graph.addIntermediate(sizes, dtype)
        self.graph.addOperator(getattr(ts.Op, operator), operands, [self.last.name], attributes)
        return self._known(self.last.name, sizes, dtype)

    def rescale(self, x, dtype, shift=36):
        if self.dtypes[x] == dtype:
            return x
        wide = self.dtypes[x] == INT48
        scale = self.constant([1 << 14], ts.DType.INT16) if wide else self.constant([1 << 30], INT32)
        operands = [x, scale, self.constant([shift - 16 * wide]), self.zero(x), self.constant([0], dtype)]
        flags = {"scale32": not wide, "per_channel": False, "input_unsigned": False, "output_unsigned": False}
        return self.add(
            "RESCALE", "Rescale", operands, None, dtype, rounding_mode=ts.RoundingMode.SINGLE_ROUND, **flags
        )

    def slice(self, x, starts, sizes):
        return (
            x if sizes == self.sizes[x] else self.add("SLICE", "Slice", [x, *map(self.shape, (starts, sizes))], sizes)
        )

    def pad(self, x, before, after):
        sizes = [sum(each) for each in zip(before, self.sizes[x], after, strict=True)]
        sides = [side for pair in zip(before, after, strict=True) for side in pair]
        return self.add("PAD", "Pad", [x, self.shape(sides), self.zero(x)], sizes)

    def concatenate(self, parts, axis):
        sizes = list(self.sizes[parts[0]])
        sizes[axis] = sum(self.sizes[part][axis] for part in parts)
        return parts[0] if len(parts) == 1 else self.add("CONCAT", "Concat", parts, sizes, axis=axis)

    def serialize(self):
        self.graph.addOutputTensor(self.last)
        return self.graph.serialize()


def view(model, case):
    model.add("RESHAPE", "Reshape", [model.input(case["input"]), model.shape(case["output"])], case["output"])


def permute(model, case):
    sizes = [case["input"][axis] for axis in case["axes"]]
    model.add("TRANSPOSE", "Transpose", [model.input(case["input"])], sizes, perms=case["axes"])


def _exact_window(model, x, case):
    """TOSA wants the last window to end where the padding does. So that grows or shrinks, and then the input is cut."""
    sizes, pads = list(model.sizes[x]), []
    axes = zip(cases.output_pixels(case), cases.spans_of(case), case["stride"], case["padding"], strict=True)
    for axis, (count, span, stride, before) in enumerate(axes, 1):
        reach = (count - 1) * stride + span - before
        pads += [before, max(reach - sizes[axis], 0)]
        sizes[axis] = min(sizes[axis], reach)
    return model.slice(x, [0] * 4, sizes), {"stride": case["stride"], "pad": pads}


def _product(model, case, x, kind, layout, sizes, **window):
    """One convolution, with its rescale."""
    sums = INT48 if case["dtype"] == "i16" else INT32
    if case.get("variable_weights") == "yes":
        weights = model.input(layout, INT8)
    else:
        weights = model.constant(np.random.default_rng(0).integers(-2, 3, layout, np.int8))
    bias = model.constant(np.ones(sizes[3], np.int64 if sums == INT48 else np.int32), sums)
    operands = [x, weights, bias, model.zero(x), model.zero(weights)]
    return model.rescale(
        model.add(*kind, operands, sizes, sums, local_bound=False, acc_type=sums, **window), model.dtype
    )


def conv(model, case):
    x = model.input(cases.channels_last(case["input"]))
    batch, channels, groups, kernel = case["input"][0], case["input"][1], case["groups"], cases.kernel_of(case)
    outputs, pixels = cases.output_channels(case), cases.output_pixels(case)
    if case.get("transposed") == "yes":
        kind = ("TRANSPOSE_CONV2D", "TransposeConv2d")
        ends = zip(case["padding"], case["output_padding"], strict=True)
        window = {"stride": case["stride"], "out_pad": [side for cut, more in ends for side in (-cut, more - cut)]}
    else:
        kind = ("CONV2D", "Conv2d")
        x, window = _exact_window(model, x, case)
        window["dilation"] = case["dilation"]
        if 1 < groups == channels:
            kind, layout = ("DEPTHWISE_CONV2D", "DepthwiseConv2d"), [*kernel, channels, outputs // channels]
            return _product(model, case, x, kind, layout, [batch, *pixels, outputs], **window)
    depth, parts = channels // groups, []
    for group in range(groups):
        part = model.slice(x, [0, 0, 0, group * depth], [*model.sizes[x][:3], depth])
        layout, sizes = [outputs // groups, *kernel, depth], [batch, *pixels, outputs // groups]
        parts.append(_product(model, case, part, kind, layout, sizes, **window))
    return model.concatenate(parts, 3)


def linear(model, case):
    rows, (outputs, depth) = math.prod(case["input"][:-1]), case["weights"]
    window = {"stride": [1, 1], "dilation": [1, 1], "pad": [0] * 4}
    x = model.input([rows, 1, 1, depth])
    _product(model, case, x, ("CONV2D", "Conv2d"), [outputs, 1, 1, depth], [rows, 1, 1, outputs], **window)


def pool(model, case):
    x = model.input(cases.channels_last(case["input"]))
    sizes = [case["input"][0], *cases.output_pixels(case), case["input"][1]]
    x, window = _exact_window(model, x, case)
    if case["operator"] == "max_pool":
        return model.add("MAX_POOL2D", "MaxPool2d", [x], sizes, kernel=case["kernel"], **window, **NANS)
    if case.get("count_padding") == "yes" and any(pads := window["pad"]):
        x, window["pad"] = model.pad(x, [0, *pads[::2], 0], [0, *pads[1::2], 0]), [0] * 4
    operands = [x, model.zero(x), model.zero(x)]
    return model.add("AVG_POOL2D", "AvgPool2d", operands, sizes, kernel=case["kernel"], acc_type=INT32, **window)


def matmul(model, case):
    a, b = (model.input([math.prod(case[side][:-2]), *case[side][-2:]]) for side in ("input", "other"))
    sizes, sums = [*model.sizes[a][:2], model.sizes[b][2]], INT48 if case["dtype"] == "i16" else INT32
    model.rescale(model.add("MATMUL", "MatMul", [a, b, model.zero(a), model.zero(b)], sizes, sums), model.dtype)


def reduce(model, case):
    x = model.input(case["input"])
    if case["operator"] == "arg_max":
        sizes = np.delete(case["input"], case["axes"]).tolist()
        return model.add("ARGMAX", "ArgMax", [x], sizes, INT32, axis=case["axes"][0], **NANS)
    name = case["operator"]
    x, settings = (model.rescale(x, INT32, 30), {}) if name == "sum" else (x, NANS)
    for axis in case["axes"]:
        sizes = [*model.sizes[x][:axis], 1, *model.sizes[x][axis + 1 :]]
        x = model.add(f"REDUCE_{name.upper()}", f"Reduce{name.title()}", [x], sizes, axis=axis, **settings)
    return model.rescale(x, model.dtype)


def _resize_axis(size, wanted, case):
    """The scale's numerator and denominator, the offset and the border."""
    ends = case["sampling"] == "corners" and case["mode"] == "bilinear" and min(size, wanted) > 1
    up, down = ((count - ends) // math.gcd(wanted - ends, size - ends) for count in (wanted, size))
    if case["mode"] == "nearest":
        offset = down - up if down == 1 else -up
    else:
        offset = 0 if case["sampling"] == "corners" else down - up
    return 2 * up, 2 * down, offset, 2 * down * (wanted - 1) - 2 * up * (size - 1) + offset


def resize(model, case):
    x = model.input(cases.channels_last(case["input"]))
    y, z = (_resize_axis(size, wanted, case) for size, wanted in zip(case["input"][2:], case["output"], strict=True))
    operands = [x, *map(model.shape, ([*y[:2], *z[:2]], [y[2], z[2]], [y[3], z[3]]))]
    sizes = [case["input"][0], *case["output"], case["input"][1]]
    if case["mode"] == "nearest":
        return model.add("RESIZE", "Resize", operands, sizes, mode=ts.ResizeMode.NEAREST)
    sums = model.add(
        "RESIZE", "Resize", operands, sizes, INT48 if case["dtype"] == "i16" else INT32, mode=ts.ResizeMode.BILINEAR
    )
    return model.rescale(sums, model.dtype, 30 + (y[0] * z[0]).bit_length() - 1)


def flip(model, case):
    x = model.input(case["input"])
    for axis in case["axes"]:
        x = model.add("REVERSE", "Reverse", [x], axis=axis)


def binary(model, case):
    rank = max(len(case["input"]), len(case["other"]))
    sides = [[1] * (rank - len(case[side])) + case[side] for side in ("input", "other")]
    operands = [model.rescale(model.input(sizes), INT32, 30) for sizes in sides]
    name = case["operator"]
    operands += [model.constant([0])] * (name == "mul")
    settings = NANS if name in ("minimum", "maximum") else {}
    model.rescale(model.add(name.upper(), name.title(), operands, np.maximum(*sides).tolist(), **settings), model.dtype)


def pad(model, case):
    model.pad(model.input(case["input"]), case["before"], case["after"])


def concatenate(model, case):
    model.concatenate([model.input(case["input"]), model.input(case["other"])], case["axis"])


WRITERS = {
    **{writer.__name__: writer for writer in (view, permute, conv, linear, matmul, resize, flip, pad, concatenate)},
    **dict.fromkeys(("max_pool", "avg_pool"), pool),
    **dict.fromkeys(("sum", "max", "min", "arg_max"), reduce),
    **dict.fromkeys(("add", "sub", "mul", "minimum", "maximum"), binary),
}


def tosa_file(case):
    model = Model(case["dtype"])
    WRITERS[case["operator"]](model, cases.as_image(case))
    return model.serialize()
