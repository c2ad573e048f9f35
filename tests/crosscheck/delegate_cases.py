"""A case is one operator, as the settings of check_delegates. Shapes are logical PyTorch shapes."""

import random

from programs import output_of

BINARY = ("add", "sub", "mul", "div", "minimum", "maximum", "squared_difference")
REDUCTIONS = ("sum", "mean", "max", "min", "arg_max", "arg_min")
FUNCTIONS = ["logistic", "tanh", "hard_swish", "hard_sigmoid", "leaky_relu", "elu", "silu", "gelu"]
FUNCTIONS += ["exp", "log", "sqrt", "rsqrt", "abs", "negate", "square"]
CHANNELS_LAST = [0, 2, 3, 1]


def command_line(case):
    def text(value):
        return ",".join(map(str, value)) if isinstance(value, list) else value

    return [case["operator"], *(f"{name}={text(value)}" for name, value in case.items() if name != "operator")]


def verdicts(case):
    """The line that check_delegates prints for each target."""
    output = output_of("check_delegates", *command_line(case))
    return dict(line.split(maxsplit=1) for line in output.splitlines())


def channels_last(sizes):
    return [sizes[0], *sizes[2:], sizes[1]]


def as_image(case):
    """A 1-D convolution as a 2-D one of height 1. Any other case stays as it is."""
    if case["operator"] != "conv" or len(case["input"]) == 4:
        return case
    sizes = {name: [*case[name][:2], 1, case[name][2]] for name in ("input", "weights")}
    neutral = {"stride": 1, "dilation": 1, "padding": 0, "output_padding": 0}
    return case | sizes | {name: [value, *case[name]] for name, value in neutral.items() if name in case}


def kernel_of(case):
    return case.get("kernel") or case["weights"][2:]


def spans_of(case):
    dilation = case.get("dilation", [1, 1])
    return [(taps - 1) * spacing + 1 for taps, spacing in zip(kernel_of(case), dilation, strict=True)]


def output_channels(case):
    return case["weights"][1] * case["groups"] if case.get("transposed") == "yes" else case["weights"][0]


def output_pixels(case):
    def along(axis, size, span, stride, pad):
        if case.get("transposed") == "yes":
            return (size - 1) * stride + span - 2 * pad + case["output_padding"][axis]
        count, rest = divmod(size + 2 * pad - span, stride)
        return count + 1 + (case.get("ceil_mode") == "yes" and rest > 0 and (count + 1) * stride < size + pad)

    axes = zip(case["input"][2:], spans_of(case), case["stride"], case["padding"], strict=True)
    return [along(axis, *numbers) for axis, numbers in enumerate(axes)]


def seeded(make, count, seed=0):
    rng = random.Random(f"{make.__name__} {seed}")
    return [make(rng) for _ in range(count)]
