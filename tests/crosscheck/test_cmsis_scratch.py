"""Compares Cortex-M scratch sizes with CMSIS-NN's own size queries, which ExecuTorch's wheel includes."""

import re

import backends
import delegate_cases as cases
import pytest
from executorch.backends.cortex_m.library import cmsis_nn
from executorch.backends.cortex_m.target_config import CortexM, CortexMTargetConfig
from torch_models import module_and_inputs

CORES = [cmsis_nn.Backend.SCALAR, cmsis_nn.Backend.DSP, cmsis_nn.Backend.MVE]
INT8 = cmsis_nn.DataType.A8W8


def tenlay_scratch(case):
    return [int(number) for number in re.findall(r"\d+", cases.verdicts(case)["cortex-m:scratch"])]


def small_conv(rng):
    """Often of one row, 1x1 or depthwise, since each of those has its own kernel."""
    one_row = rng.random() < 0.3
    kernel = [1, rng.randint(1, 7)] if one_row else rng.choice([[1, 1], [3, 3], [3, 3], [5, 5], [2, 3], [3, 1]])
    dilation = [rng.choice([1, 1, 1, 1, 2]) for _ in kernel]
    padding = [0 if one_row else rng.choice([0, 0, 1, 2]), rng.choice([0, 0, 1, 2, 3])]
    pixels = [(size - 1) * spacing + rng.randint(1, 9) for size, spacing in zip(kernel, dilation, strict=True)]
    channels = rng.choice([1, 2, 3, 4, 6, 8, 17])
    groups = rng.choice([1, 1, channels, 2 - channels % 2])
    return {
        "operator": "conv",
        "input": [rng.choice([1, 1, 1, 2]), channels, 1 if one_row else pixels[0], pixels[1]],
        "weights": [groups * rng.choice([1, 1, 2, 9]), channels // groups, *kernel],
        "order": cases.CHANNELS_LAST,
        "groups": groups,
        "stride": [rng.choice([1, 1, 2, 3]) for _ in kernel],
        "dilation": dilation,
        "padding": padding,
    }


def cmsis_conv_scratch(case, core):
    batch, channels, *pixels = case["input"]
    outputs, per_group, *kernel = case["weights"]
    geometry = {
        "input_nhwc": [batch, *pixels, channels],
        "output_nhwc": [batch, *cases.output_pixels(case), outputs],
        **{f"{name}_hw": case[name] for name in ("padding", "stride", "dilation")},
    }
    widens_one_channel = core == cmsis_nn.Backend.MVE and channels == 1 and outputs > 8
    if case["groups"] == channels and batch == 1 and not widens_one_channel:
        return cmsis_nn.depthwise_conv_wrapper_buffer_size(
            core, INT8, filter_nhwc=[1, *kernel, outputs], ch_mult=outputs // channels, **geometry
        )
    return cmsis_nn.convolve_wrapper_buffer_size(core, INT8, filter_nhwc=[outputs, *kernel, per_group], **geometry)


def test_convolutions():
    wrong = []
    for case in cases.seeded(small_conv, 2000):
        ours, theirs = tenlay_scratch(case), [cmsis_conv_scratch(case, core) for core in CORES]
        if ours != theirs:
            wrong.append((" ".join(cases.command_line(case)), ours, theirs))
    assert not wrong


def test_average_pools_and_linear_layers():
    for count in range(1, 21):
        pool = {"operator": "avg_pool", "input": [1, count, 8, 8], "order": cases.CHANNELS_LAST, "kernel": 2}
        assert tenlay_scratch(pool) == [
            cmsis_nn.avgpool_buffer_size(core, INT8, dim_dst_width=4, ch_src=count) for core in CORES
        ]
        linear = {"operator": "linear", "input": [2, 7], "weights": [count, 7]}
        assert tenlay_scratch(linear) == [
            cmsis_nn.fully_connected_buffer_size(core, INT8, filter_nhwc=[7, 1, 1, count]) for core in CORES
        ]


STEM: dict = {
    "operator": "conv",
    "input": [1, 1, 49, 10],
    "weights": [64, 1, 10, 4],
    "stride": [2, 2],
    "padding": [5, 1],
}
STEM |= {"dilation": [1, 1], "groups": 1, "order": cases.CHANNELS_LAST}
ROW = {"operator": "conv", "input": [1, 8, 20], "weights": [4, 8, 3], "stride": [1], "padding": [1], "groups": 1}
PRODUCT = {"operator": "matmul", "input": [2, 3, 4], "other": [2, 4, 5]}


@pytest.mark.parametrize("case", [STEM, STEM | {"weights": [8, 1, 10, 4]}, ROW, PRODUCT, *cases.seeded(small_conv, 12)])
def test_executorch_allocates_as_much(case):
    def allocated(cpu):
        model = module_and_inputs(case | {"dtype": "i8"})
        lowered = backends.lowered_to_cortex_m(*model, "order" not in case, target_config=CortexMTargetConfig(cpu=cpu))
        return sum(node.meta["val"].nbytes for node in backends.calls_in(lowered) if node.name.startswith("alloc"))

    assert tenlay_scratch(case) == [allocated(cpu) for cpu in (CortexM.M0, CortexM.M4, CortexM.M55)]
