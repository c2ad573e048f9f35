"""tenlay's kernels, run by ExecuTorch from exported programs."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from executorch.exir import ExecutorchBackendConfig, to_edge
from executorch.extension.pybindings import portable_lib
from torch import nn

from examples.executorch import compare, operators
from examples.support.executorch_programs import loaded, program_of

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
    ours, *theirs = (loaded(program)(layer.x).clone() for program in compare.programs_of(layer).values())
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
    run = loaded(program_of(ours, conv.x, dynamic_shapes=({2: torch.export.Dim("height", min=3, max=12)},)))
    for height in (12, 5):
        x = conv.x[:, :, :height].contiguous(memory_format=torch.channels_last)
        result = run(x)
        assert result.is_contiguous(memory_format=torch.channels_last)
        torch.testing.assert_close(result, linear.plain(conv.plain(x).bfloat16()), rtol=2**-6, atol=0.3)


def test_layers_of_one_shape_keep_their_own_weights():
    for _ in range(2):
        layer = compare.linear(2, 8, 8)
        torch.testing.assert_close(loaded(program_of(layer.ours, layer.x))(layer.x), layer.plain(layer.x))


@pytest.mark.parametrize("name", ["dense", "depthwise", "linear"])
def test_a_program_runs_the_weights_file_that_it_is_given(name, tmp_path):
    torch.manual_seed(0)
    make, tolerance, _ = SMALL_LAYERS[name]
    layers = [make(), make()]
    x = layers[0].x
    files = []
    for layer in layers:
        program = to_edge(torch.export.export(layer.ours, (x,))).to_executorch(
            ExecutorchBackendConfig(external_constants=True)
        )
        program.write_tensor_data_to_file(tmp_path)
        [data] = tmp_path.glob("*.ptd")
        files.append(data.read_bytes())
    program.save(str(tmp_path / "layer.pte"))

    def load(index):
        data.unlink()  # A program that is still loaded has mapped the old file.
        data.write_bytes(files[index])
        return portable_lib._load_for_executorch(str(tmp_path / "layer.pte"), str(data))

    def check(module, index):
        torch.testing.assert_close(module.forward((x,))[0], layers[index].plain(x), rtol=0, atol=tolerance)

    for index in (0, 1, 0):
        check(load(index), index)

    def check_often(module, index):
        for _ in range(50):
            check(module, index)

    first = load(0)
    check(first, 0)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(check_often, [first, load(1)], [0, 1]))


def test_a_refusal_fails_the_run_and_is_logged(capfd):
    layer = compare.linear(2, 8, 8)
    run = loaded(program_of(layer.ours, layer.x.float()))
    with pytest.raises(RuntimeError, match="0x13"):
        run(layer.x.float())
    assert "tenlay: input: wrong dtype (expected bf16, got f32)" in capfd.readouterr().err
