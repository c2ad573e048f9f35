"""Each operator, on random sizes, settings, scales and values, must match an interpreter: integers bit for bit."""

import os
import zlib
from functools import partial

import numpy
import pytest
from random_models import Model

TRIALS = int(os.environ.get("TENLAY_TRIALS", "20"))


def binary(m, name, options=None, output=(0.02, 0.4), shares_scheme=False):
    sizes = m.sizes()
    a, b = ([1 if m.between(0, 3) == 0 else size for size in sizes] for _ in range(2))
    x = m.input(a)
    own = m.scheme_of(x) if shares_scheme else None
    y = (m.input if m.flag() else m.random_constant)(b[m.between(0, len(b) - 1) :], own)
    settings = {"fusedActivationFunction": m.between(0, 3)} if options else {}
    m.add(name, [x, y], own or m.scheme(*output), options, **settings)


def prelu(m):
    sizes = m.sizes(4)
    m.add("PRELU", [m.input(sizes), m.random_constant([1, 1, sizes[3]], m.scheme(0.002, 0.01))], m.scheme())


def function(m, name, output=None, options=None, is_positive=False, **settings):
    every_value = numpy.arange(256).astype(m.dtype).reshape(1, 256)
    if m.dtype == "float32":
        every_value = (every_value + (1 if is_positive else -128)) / 16
    scheme = m.fixed(m.scheme()[0], -128) if is_positive else m.scheme()
    m.add(
        name, [m.input([1, 256], scheme, every_value)], m.fixed(*output) if output else m.scheme(), options, **settings
    )


def quantize(m):
    scheme = m.scheme()
    halves = numpy.array(m.between(-600, 600, 500), numpy.float32) / 2
    m.add("QUANTIZE", [m.input([500], values=halves * numpy.float32(scheme[0]))], scheme)


def change_type(m):
    x = m.input(m.sizes())
    other, shift = ("uint8", 128) if m.dtype == "int8" else ("int8", -128)
    scale, zero_point = m.scheme_of(x) if m.flag() else m.scheme()
    m.add("QUANTIZE", [x], (scale, zero_point + shift), dtype=other)


def reduce(m, name, scales=None):
    sizes = m.sizes()
    axes = sorted(set(m.between(0, len(sizes) - 1, m.between(1, len(sizes)))))
    x = m.input(sizes)
    own = m.scheme(*scales) if scales else m.scheme_of(x)
    m.add(name, [x, m.numbers(axes)], own, "Reducer", keepDims=m.flag() or len(axes) == len(sizes))


def position(m, name, options):
    sizes = m.sizes(m.between(2, 4))
    m.add(name, [m.input(sizes), m.numbers([m.between(-1, len(sizes) - 1)])], None, options, "int32", outputType=2)


def lines(m, name, output, options=None, **settings):
    m.add(name, [m.input(m.sizes(m.between(2, 4)))], m.fixed(*output), options, **settings)


def matmul(m):
    batch, rows, depth, columns = m.sizes(4)
    turned = m.flag(), m.flag()
    a = m.input([batch, *[rows, depth][:: -1 if turned[0] else 1]])
    b = m.input([batch if m.flag() else 1, *[depth, columns][:: -1 if turned[1] else 1]])
    m.add("BATCH_MATMUL", [a, b], m.scheme(0.5, 4), "BatchMatMul", adjX=turned[0], adjY=turned[1])


def weights_and_bias(m, x, sizes, axis=0, by_channel=True):
    if m.dtype == "float32":
        stored = m.constant(m.values(sizes).astype(m.random.choice(["float32", "float16"])))
        is_half = m.graph.tensors[stored].type != m.graph.tensors[x].type
        return m.add("DEQUANTIZE", [stored], None) if is_half else stored, m.constant(m.values([sizes[axis]]))
    count = sizes[axis] if by_channel and m.dtype == "int8" else 1
    scales = numpy.array([m.scheme(0.001, 0.005)[0] for _ in range(count)])
    zero_points = [0 if m.dtype == "int8" else m.between(100, 160)] * count
    bias = numpy.array(m.between(-9000, 9000, sizes[axis]), numpy.int32)
    weights = m.constant(m.values(sizes, least=1), (scales, zero_points), axis)
    return weights, m.constant(bias, (scales * m.scheme_of(x)[0], 0))


def window(m):
    names = {"strideW": (1, 3), "strideH": (1, 3), "padding": (0, 1), "fusedActivationFunction": (0, 3)}
    return {name: m.between(*bounds) for name, bounds in names.items()}


def image(m):
    return [m.between(1, 2), m.between(7, 14), m.between(7, 14), m.between(1, 40)]


def conv(m, depthwise):
    x = m.input(sizes := image(m))
    settings = window(m) | {"dilationWFactor": m.between(1, 3), "dilationHFactor": m.between(1, 3)}
    kernel, multiple = m.between(1, 3, 2), m.between(1, 2)
    if depthwise:
        inputs = [x, *weights_and_bias(m, x, [1, *kernel, multiple * sizes[3]], 3)]
        m.add("DEPTHWISE_CONV_2D", inputs, m.scheme(), "DepthwiseConv2D", depthMultiplier=multiple, **settings)
    else:
        inputs = [x, *weights_and_bias(m, x, [m.between(1, 40), *kernel, sizes[3]])]
        m.add("CONV_2D", inputs, m.scheme(), "Conv2D", **settings)


def transposed_conv(m):
    x = m.input(sizes := image(m))
    settings, kernel, channels = window(m), m.between(1, 4, 2), m.between(1, 20)
    strides = settings["strideH"], settings["strideW"]
    sides = [n * s + settings["padding"] * max(k - s, 0) for n, s, k in zip(sizes[1:3], strides, kernel, strict=True)]
    weights, bias = weights_and_bias(m, x, [channels, *kernel, sizes[3]])
    inputs = [m.numbers([sizes[0], *sides, channels]), weights, x, bias]
    m.add("TRANSPOSE_CONV", inputs, m.scheme(), "TransposeConv", **settings)


def linear(m):
    x = m.input([m.between(1, 9), depth := m.between(1, 90)])
    inputs = [x, *weights_and_bias(m, x, [m.between(1, 200), depth], by_channel=m.flag())]
    m.add("FULLY_CONNECTED", inputs, m.scheme(), "FullyConnected", fusedActivationFunction=m.between(0, 3))


def pool(m, name):
    x = m.input(image(m))
    m.add(name, [x], m.scheme_of(x), "Pool2D", filterWidth=m.between(1, 4), filterHeight=m.between(1, 4), **window(m))


def resize(m, name, options):
    x, kind = m.input(image(m)), m.between(0, 2)
    inputs = [x, m.numbers(m.between(1, 40, 2))]
    m.add(name, inputs, m.scheme_of(x), options, alignCorners=kind == 1, halfPixelCenters=kind == 2)


def move(m, name, sizes, lists, options=None, **settings):
    x = m.input(sizes)
    m.add(name, [x, *map(m.numbers, lists)], m.scheme_of(x), options, **settings)


def strided_slice(m):
    sizes = [size + 1 for size in m.sizes()]
    steps = [m.between(1, 3) * (-1 if m.flag() else 1) for _ in sizes]
    firsts = [m.between(0, size - 2) for size in sizes]
    ends = [[first, m.between(first + 1, size - 1)] for first, size in zip(firsts, sizes, strict=True)]
    begins, stops = zip(
        *(pair if step > 0 else pair[::-1] for pair, step in zip(ends, steps, strict=True)), strict=True
    )
    masks = {"beginMask": m.between(0, 15), "endMask": m.between(0, 15)}
    move(m, "STRIDED_SLICE", sizes, [begins, stops, steps], "StridedSlice", **masks)


def plain_slice(m):
    sizes = m.sizes()
    starts = [m.between(0, size - 1) for size in sizes]
    counts = [m.between(0, size - start) or -1 for size, start in zip(sizes, starts, strict=True)]
    move(m, "SLICE", sizes, [starts, counts])


def split(m):
    sizes, parts = m.sizes(), m.between(1, 3)
    sizes[axis := m.between(0, len(sizes) - 1)] *= parts
    x = m.input(sizes)
    m.add("SPLIT", [m.numbers(axis), x], m.scheme_of(x), "Split", outputs=parts, numSplits=parts)


def unpack(m):
    sizes = m.sizes(m.between(2, 4))
    count = sizes[axis := m.between(0, len(sizes) - 1)] = m.between(1, 4)
    move(m, "UNPACK", sizes, [], "Unpack", outputs=count, num=count, axis=axis)


def join(m, name):
    sizes, count, scheme = m.sizes(), m.between(1, 10), m.scheme()
    inputs = [m.input(sizes, None if m.dtype == "uint8" and name != "PACK" else scheme) for _ in range(count)]
    settings = {"valuesCount": count} if name == "PACK" else {}
    m.add(name, inputs, scheme, name.title(), axis=m.between(0, len(sizes) - 1), **settings)


def pad(m, name, options=None, **settings):
    sizes = [size + 2 for size in m.sizes()]
    move(m, name, sizes, [m.between(0, 2, (len(sizes), 2))], options, **settings)


def blocks(m, name):
    side = m.between(1, 3)
    sizes = [2, 3 * side, 2 * side, m.between(1, 5) * side * side]
    move(m, name, sizes, [], name.title().replace("_", ""), blockSize=side)


def batches(m, name):
    rows, columns = m.between(2, 3, 2)
    sizes = [rows * columns, 2 * rows - 1, 3 * columns - 2, m.between(1, 9)]
    move(m, name, sizes, [[rows, columns], [[0, 1], [1, 1]]])


def swish(m):
    x = m.input(m.sizes())
    m.add("MUL", [x, m.add("LOGISTIC", [x], m.fixed(1 / 256, -128))], m.scheme(), "Mul")


def batch_norm(m):
    x = m.input(sizes := image(m))
    scaled = m.add("MUL", [x, m.random_constant(sizes[3:], m.scheme(0.005, 0.01))], m.scheme(), "Mul")
    m.add("ADD", [scaled, m.random_constant(sizes[3:])], m.scheme(), "Add", fusedActivationFunction=m.between(0, 3))


MICRO = {
    "add": partial(binary, name="ADD", options="Add"),
    "sub": partial(binary, name="SUB", options="Sub"),
    "mul": partial(binary, name="MUL", options="Mul", output=(0.1, 2)),
    "minimum": partial(binary, name="MINIMUM", shares_scheme=True),
    "maximum": partial(binary, name="MAXIMUM", shares_scheme=True),
    "squared_difference": partial(binary, name="SQUARED_DIFFERENCE", output=(0.2, 4)),
    "prelu": prelu,
    "logistic": partial(function, name="LOGISTIC", output=(1 / 256, -128)),
    "tanh": partial(function, name="TANH", output=(1 / 128, 0)),
    "leaky_relu": lambda m: function(m, "LEAKY_RELU", options="LeakyRelu", alpha=m.random.uniform(0.01, 0.5)),
    **{name.lower(): partial(function, name=name) for name in ("HARD_SWISH", "ELU", "RELU", "ABS", "QUANTIZE")},
    "quantize_floats": quantize,
    "dequantize": lambda m: m.add("DEQUANTIZE", [m.input(m.sizes())], None, dtype="float32"),
    "change_type": change_type,
    "mean": partial(reduce, name="MEAN", scales=(0.005, 0.1)),
    "sum": partial(reduce, name="SUM", scales=(0.1, 2)),
    "reduce_max": partial(reduce, name="REDUCE_MAX"),
    "reduce_min": partial(reduce, name="REDUCE_MIN"),
    "arg_max": partial(position, name="ARG_MAX", options="ArgMax"),
    "arg_min": partial(position, name="ARG_MIN", options="ArgMin"),
    "softmax": partial(lines, name="SOFTMAX", output=(1 / 256, -128), options="Softmax", beta=1),
    "log_softmax": partial(lines, name="LOG_SOFTMAX", output=(1 / 16, 127)),
    "matmul": matmul,
    "conv": partial(conv, depthwise=False),
    "depthwise": partial(conv, depthwise=True),
    "transposed_conv": transposed_conv,
    "linear": linear,
    "average_pool": partial(pool, name="AVERAGE_POOL_2D"),
    "max_pool": partial(pool, name="MAX_POOL_2D"),
    "nearest": partial(resize, name="RESIZE_NEAREST_NEIGHBOR", options="ResizeNearestNeighbor"),
    "bilinear": partial(resize, name="RESIZE_BILINEAR", options="ResizeBilinear"),
    "strided_slice": strided_slice,
    "slice": plain_slice,
    "split": split,
    "unpack": unpack,
    "pack": partial(join, name="PACK"),
    "concatenation": partial(join, name="CONCATENATION"),
    "pad": partial(pad, name="PAD"),
    "mirror_pad": lambda m: pad(m, "MIRROR_PAD", "MirrorPad", mode=m.between(0, 1)),
    "transpose": lambda m: move(m, "TRANSPOSE", sizes := m.sizes(), [m.random.permutation(len(sizes))]),
    "space_to_depth": partial(blocks, name="SPACE_TO_DEPTH"),
    "depth_to_space": partial(blocks, name="DEPTH_TO_SPACE"),
    "batch_to_space": partial(batches, name="BATCH_TO_SPACE_ND"),
    "swish": swish,
    "batch_norm": batch_norm,
}

# TensorFlow Lite Micro lacks these or gets them wrong, or LiteRT has a rounding of its own.
LITERT = {
    "linear": linear,
    "relu6": partial(function, name="RELU6"),
    "gelu": lambda m: function(m, "GELU", options="Gelu", approximate=m.flag()),
    "exp": partial(function, name="EXP"),
    "tile": lambda m: move(m, "TILE", sizes := m.sizes(), [m.between(1, 3, len(sizes))]),
    "space_to_batch": partial(batches, name="SPACE_TO_BATCH_ND"),
}

# Only LiteRT has uint8.
UINT8 = ["add", "sub", "mul", "logistic", "tanh", "relu", "hard_swish", "leaky_relu", "prelu", "change_type", "mean"]
UINT8 += ["conv", "depthwise", "transposed_conv", "linear", "average_pool", "max_pool", "nearest"]
UINT8 += ["concatenation", "pad", "softmax", "arg_max", "quantize_floats", "dequantize"]

FLOAT = MICRO | LITERT | {"div": partial(binary, name="DIV", options="Div")}
FLOAT |= {name.lower(): partial(function, name=name, is_positive=True) for name in ("LOG", "SQRT", "RSQRT")}
FLOAT |= {name.lower(): partial(function, name=name) for name in ("NEG", "SQUARE", "RELU_N1_TO_1", "RELU_0_TO_1")}
FLOAT = {name: build for name, build in FLOAT.items() if "quantize" not in name and name != "change_type"}


def check(build, dtype, interpreter, name, folder, steps=0):
    for trial in range(TRIALS):
        model = Model([zlib.crc32(name.encode()), trial], dtype)
        build(model)
        expected = model.in_litert()
        if interpreter == "micro":
            expected = model.in_micro()
        (folder / str(trial)).mkdir()
        found = model.in_tenlay(folder / str(trial), *(["--litert"] if interpreter == "litert" else []))
        for ours, theirs in zip(found, expected, strict=True):
            most = 1e-5 * abs(theirs).max() if dtype == "float32" else steps
            numpy.testing.assert_allclose(ours.astype(float), theirs, 0, most, err_msg=f"trial {trial}")
            assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)


@pytest.mark.parametrize("name", MICRO)
def test_int8_as_micro(name, tmp_path):
    check(MICRO[name], "int8", "micro", name, tmp_path)


@pytest.mark.parametrize("name", LITERT)
def test_int8_as_litert(name, tmp_path):
    check(LITERT[name], "int8", "litert", name, tmp_path)


@pytest.mark.parametrize("name", UINT8)
def test_uint8_as_litert(name, tmp_path):
    check(MICRO[name], "uint8", "litert", name, tmp_path)


@pytest.mark.parametrize("name", FLOAT)
def test_float_as_litert(name, tmp_path):
    check(FLOAT[name], "float32", "litert", name, tmp_path)


def test_uint8_bilinear_is_within_a_step_of_literts_floats(tmp_path):
    check(MICRO["bilinear"], "uint8", "litert", "bilinear", tmp_path, steps=1)
