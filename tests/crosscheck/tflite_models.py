"""Writes a case as a .tflite file. A case's padding must be none, or what SAME gives."""

import delegate_cases as cases
import numpy as np

from support.tflite_writer import TfliteWriter

DTYPES = {"i8": "int8", "u8": "uint8", "i16": "int16", "i32": "int32", "f32": "float32"}
SAME, VALID = 0, 1


class Model(TfliteWriter):
    def __init__(self, dtype):
        super().__init__()
        self.dtype = DTYPES[dtype]

    def activation(self, sizes, dtype=None, scale=0.0625):
        dtype = dtype or self.dtype
        return self.tensor(sizes, None if dtype == "float32" else (scale, 128 if dtype == "uint8" else 0), dtype)

    def input(self, sizes, dtype=None):
        self.graph.inputs.append(self.activation(sizes, dtype))
        return self.graph.inputs[-1]

    def add(self, name, inputs, sizes, options="", dtype=None, **settings):
        self.operator(name, inputs, [self.activation(sizes, dtype)], options, **settings)

    def weights(self, case, sizes, outputs):
        dtype = {"int16": "int8"}.get(self.dtype, self.dtype)
        bias = np.ones(outputs, {"int16": np.int64, "float32": np.float32}.get(self.dtype, np.int32))
        if case.get("variable_weights") == "yes":
            return self.input(sizes, dtype), self.constant(bias, (2**-8, 0))
        values = np.random.default_rng(0).integers(0, 5, sizes).astype(dtype)
        return self.constant(values, (0.0625, 0)), self.constant(bias, (2**-8, 0))


def _stored(case, sizes):
    """A case with an order has N,C,H,W sizes, which the file has as N,H,W,C."""
    return cases.channels_last(sizes) if "order" in case else sizes


def _stored_axes(case):
    return [case["order"].index(axis) if "order" in case else axis for axis in case["axes"]]


def _window(case):
    stride = case["stride"]
    return {"padding": SAME if any(case["padding"]) else VALID, "strideH": stride[0], "strideW": stride[1]}


def conv(model, case):
    x, channels, outputs = (
        model.input(cases.channels_last(case["input"])),
        case["input"][1],
        cases.output_channels(case),
    )
    sizes, kernel = [case["input"][0], *cases.output_pixels(case), outputs], cases.kernel_of(case)
    if case.get("transposed") == "yes":
        weights, bias = model.weights(case, [outputs, *kernel, channels], outputs)
        return model.add(
            "TRANSPOSE_CONV", [model.numbers(sizes), weights, x, bias], sizes, "TransposeConv", **_window(case)
        )
    window = {**_window(case), "dilationHFactor": case["dilation"][0], "dilationWFactor": case["dilation"][1]}
    if 1 < case["groups"] == channels:
        operands = [x, *model.weights(case, [1, *kernel, outputs], outputs)]
        window["depthMultiplier"] = outputs // channels
        return model.add("DEPTHWISE_CONV_2D", operands, sizes, "DepthwiseConv2D", **window)
    operands = [x, *model.weights(case, [outputs, *kernel, case["weights"][1]], outputs)]
    return model.add("CONV_2D", operands, sizes, "Conv2D", **window)


def linear(model, case):
    operands = [model.input(case["input"]), *model.weights(case, case["weights"], case["weights"][0])]
    model.add(
        "FULLY_CONNECTED", operands, [*case["input"][:-1], case["weights"][0]], "FullyConnected", keepNumDims=True
    )


def pool(model, case):
    name = {"max_pool": "MAX_POOL_2D", "avg_pool": "AVERAGE_POOL_2D"}[case["operator"]]
    x, (height, width) = model.input(cases.channels_last(case["input"])), case["kernel"]
    sizes = [case["input"][0], *cases.output_pixels(case), case["input"][1]]
    model.add(name, [x], sizes, "Pool2D", filterHeight=height, filterWidth=width, **_window(case))


def resize(model, case):
    kind = {"nearest": "NearestNeighbor", "bilinear": "Bilinear"}[case["mode"]]
    operands = [model.input(cases.channels_last(case["input"])), model.numbers(case["output"])]
    flags = {"alignCorners": case["sampling"] == "corners", "halfPixelCenters": case["sampling"] == "centers"}
    sizes = [case["input"][0], *case["output"], case["input"][1]]
    model.add("RESIZE_" + kind.replace("Neighbor", "_Neighbor").upper(), operands, sizes, "Resize" + kind, **flags)


def view(model, case):
    model.add("RESHAPE", [model.input(case["input"]), model.numbers(case["output"])], case["output"])


def permute(model, case):
    sizes = [case["input"][axis] for axis in case["axes"]]
    model.add("TRANSPOSE", [model.input(case["input"]), model.numbers(case["axes"])], sizes)


def matmul(model, case):
    sizes = [*case["input"][:-1], case["other"][-1]]
    model.add("BATCH_MATMUL", [model.input(case["input"]), model.input(case["other"])], sizes, "BatchMatMul")


def reduce(model, case):
    name, axes, sizes = case["operator"].upper(), _stored_axes(case), _stored(case, case["input"])
    operands = [model.input(sizes), model.numbers(axes)]
    if name.startswith("ARG"):
        options = name.title().replace("_", "")
        return model.operator(
            name, operands, [model.tensor(np.delete(sizes, axes).tolist(), None, "int32")], options, outputType=2
        )
    sizes = [1 if axis in axes else size for axis, size in enumerate(sizes)]
    return model.add("REDUCE_" + name if name in ("MAX", "MIN") else name, operands, sizes, "Reducer", keepDims=True)


def softmax(model, case):
    x = model.input(case["input"])
    output = model.tensor(
        case["input"], {"int16": (2**-15, 0), "uint8": (2**-8, 0)}.get(model.dtype, (2**-8, -128)), model.dtype
    )
    if case["operator"] == "softmax":
        return model.operator("SOFTMAX", [x], [output], "Softmax", beta=1)
    return model.operator("LOG_SOFTMAX", [x], [output])


def binary(model, case):
    name, sizes = case["operator"], np.broadcast_shapes(case["input"], case["other"])
    options = name.title() if name in ("add", "sub", "mul", "div") else ""
    model.add(name.upper(), [model.input(case["input"]), model.input(case["other"])], sizes, options)


def activation(model, case):
    name = case["function"].replace("negate", "neg").upper()
    options, settings = {"LEAKY_RELU": ("LeakyRelu", {"alpha": 0.1}), "GELU": ("Gelu", {})}.get(name, ("", {}))
    model.add(name, [model.input(case["input"])], case["input"], options, **settings)


def requantize(model, case):
    name = "DEQUANTIZE" if case["to"] == "f32" else "QUANTIZE"
    model.add(name, [model.input(case["input"])], case["input"], dtype=DTYPES[case["to"]])


def pad(model, case):
    sides = list(zip(case["before"], case["after"], strict=True))
    operands, sizes = [model.input(case["input"]), model.numbers(sides)], np.sum(sides, 1) + case["input"]
    if case["mode"] == "constant":
        return model.add("PAD", operands, sizes.tolist())
    return model.add("MIRROR_PAD", operands, sizes.tolist(), "MirrorPad", mode=int(case["mode"] == "symmetric"))


def concatenate(model, case):
    sizes = list(case["input"])
    sizes[case["axis"]] += case["other"][case["axis"]]
    operands = [model.input(case["input"]), model.input(case["other"])]
    model.add("CONCATENATION", operands, sizes, "Concatenation", axis=case["axis"])


def strided_slice(model, case):
    ends = [(size - 1) * step + 1 for size, step in zip(case["sizes"], case["steps"], strict=True)]
    lists = map(model.numbers, ([0] * len(ends), ends, case["steps"]))
    model.add("STRIDED_SLICE", [model.input(case["input"]), *lists], case["sizes"], "StridedSlice")


def flip(model, case):
    model.add("REVERSE_V2", [model.input(case["input"]), model.numbers(case["axes"])], case["input"])


WRITERS = {
    **{each.__name__: each for each in (conv, linear, resize, view, permute, matmul, activation, requantize, pad)},
    **{"concatenate": concatenate, "slice": strided_slice, "flip": flip},
    **dict.fromkeys(("max_pool", "avg_pool"), pool),
    **dict.fromkeys(("softmax", "log_softmax"), softmax),
    **dict.fromkeys(cases.REDUCTIONS, reduce),
    **dict.fromkeys(cases.BINARY, binary),
}


def tflite_file(case):
    model = Model(case["dtype"])
    WRITERS[case["operator"]](model, cases.as_image(case))
    return model.contents()
