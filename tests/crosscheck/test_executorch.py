"""tenlay's kernels, run by ExecuTorch from exported programs."""

import os
import subprocess

import pytest
import torch
from torch import nn

from examples.executorch import compare, operators

SMALL_LAYERS = {
    "to channels-last": (lambda: compare.copy(3, 17, True), 0, 0),
    "from channels-last": (lambda: compare.copy(20, 9, False), 0, 0),
    # The portable kernels convolve in float, so they can round the other way.
    "dense": (lambda: compare.conv(24, 70, 13, 3), 1, 0),
    "depthwise": (lambda: compare.conv(40, 40, 13, 3, 40), 1, 0),
    # Sums in another order can round to the next bf16. Results here are below 4.
    "linear": (lambda: compare.linear(9, 96, 50), 2**-6, 2**-6),
}


def test_the_interop_header():
    subprocess.run([os.environ["TENLAY_MODULES"] + "/executorch_check"], check=True)


@pytest.mark.parametrize("name", SMALL_LAYERS)
def test_results_match_the_portable_kernels_and_xnnpack(name):
    make, *tolerances = SMALL_LAYERS[name]
    torch.manual_seed(0)
    layer = make()
    ours, *theirs = (compare.load(program)(layer.x).clone() for program in compare.programs_of(layer).values())
    assert ours.unique().numel() > 100
    for result, tolerance in zip(theirs, tolerances, strict=True):
        torch.testing.assert_close(ours, result, rtol=0, atol=tolerance, check_stride=True)


def test_one_program_chains_all_three_with_dynamic_sizes():
    torch.manual_seed(0)
    conv = compare.conv(8, 8, 12, 3)
    linear = compare.linear(1, 12, 5)

    class Chain(nn.Module):
        def __init__(self, *layers):
            super().__init__()
            self.conv, self.to_planes, self.linear, self.to_pixels = layers

        def forward(self, x):
            return self.to_pixels(self.linear(self.to_planes(self.conv(x)).bfloat16()))

    ours = Chain(conv.ours, operators.ToDimOrder([0, 1, 2, 3]), linear.ours, operators.ToDimOrder([0, 2, 3, 1]))
    run = compare.load(compare.export(ours, conv.x, dynamic_shapes=({2: torch.export.Dim("height", min=3, max=12)},)))
    for height in (12, 5):
        x = conv.x[:, :, :height].contiguous(memory_format=torch.channels_last)
        result = run(x)
        assert result.is_contiguous(memory_format=torch.channels_last)
        torch.testing.assert_close(result, linear.plain(conv.plain(x).bfloat16()), rtol=2**-6, atol=0.3)


def test_layers_of_one_shape_keep_their_own_weights():
    for _ in range(2):
        layer = compare.linear(2, 8, 8)
        torch.testing.assert_close(compare.load(compare.export(layer.ours, layer.x))(layer.x), layer.plain(layer.x))


def test_a_refusal_fails_the_run_and_is_logged(capfd):
    layer = compare.linear(2, 8, 8)
    run = compare.load(compare.export(layer.ours, layer.x.float()))
    with pytest.raises(RuntimeError, match="0x13"):
        run(layer.x.float())
    assert "tenlay: input: wrong dtype (expected bf16, got f32)" in capfd.readouterr().err
