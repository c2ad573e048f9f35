import numpy
import pytest
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.devtools import BundledProgram
from executorch.devtools.bundled_program import serialize
from executorch.devtools.bundled_program.config import MethodTestCase, MethodTestSuite
from executorch.exir import to_edge_transform_and_lower
from executorch.exir._serialize._program import deserialize_pte_binary
from executorch.extension.pybindings import portable_lib as runtime
from programs import output_of
from torch import nn


def export(module, inputs, partitioner=None, **options):
    program = torch.export.export(module.eval(), inputs, **options)
    return to_edge_transform_and_lower(program, partitioner=partitioner).to_executorch()


def bundle(folder, program, module, cases):
    """The .npy files are contiguous, whatever the program declares."""
    (folder / "model.pte").write_bytes(program.buffer)
    words: list[object] = []
    for inputs in cases:
        outputs = module(*inputs)
        words.append("--case")
        for option, values in (
            ("--input", inputs),
            ("--expected", outputs if isinstance(outputs, tuple) else [outputs]),
        ):
            for value in values:
                if isinstance(value, torch.Tensor):
                    path = folder / f"{len(words)}.npy"
                    plain = value.detach().contiguous()
                    numpy.save(path, (plain.float() if plain.dtype == torch.bfloat16 else plain).numpy())
                    value = path
                words += [option, value]
    output_of("bundle_program", folder / "model.pte", folder / "model.bpte", *words)
    return (folder / "model.bpte").read_bytes()


def run_and_verify(data, count):
    loaded = runtime._load_bundled_program_from_buffer(data)
    for case in range(count):
        loaded.verify_result_with_bundled_expected_output("forward", case, rtol=1e-4, atol=1e-5)


def image(*sizes):
    return torch.randn(sizes).contiguous(memory_format=torch.channels_last)


def convolutions():
    return nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU(), nn.Conv2d(4, 5, 1)).to(memory_format=torch.channels_last)


class Mixed(nn.Module):
    def forward(self, x, y, count, flag, factor):
        return x + x, y * factor + (count if flag else 0)


@pytest.mark.parametrize("delegated", [False, True])
def test_executorch_verifies_channels_last_bundles(delegated, tmp_path):
    module = convolutions()
    if delegated:  # That backend cannot lower channels-last weights.
        module = module.to(memory_format=torch.contiguous_format)
    program = export(module, (image(2, 3, 8, 6),), [XnnpackPartitioner()] if delegated else None)
    data = bundle(tmp_path, program, module, [(image(2, 3, 8, 6),) for _ in range(3)])
    report = output_of("inspect_program", tmp_path / "model.pte")
    assert "sizes=2,3,8,6 dim_order=0,2,3,1" in report and "sizes=2,5,6,4 dim_order=0,2,3,1" in report
    assert ("delegates: XnnpackBackend" in report) == delegated
    run_and_verify(data, 3)


def test_the_same_bytes_stored_contiguous_fail(tmp_path):
    module = convolutions()
    x = image(2, 3, 8, 6)
    data = bundle(tmp_path, export(module, (x,)), module, [(x,)])
    stored = x.permute(0, 2, 3, 1).contiguous().numpy().tobytes()
    assert data.count(stored) == 1
    with pytest.raises(RuntimeError):
        run_and_verify(data.replace(stored, x.contiguous().numpy().tobytes()), 1)


def test_scalars_bf16_and_bounded_sizes(tmp_path):
    def inputs(batch):
        return image(batch, 3, 4, 5), torch.arange(8).bfloat16(), 3, True, 0.25

    batch = torch.export.Dim("batch", min=1, max=6)
    program = export(Mixed(), inputs(6), dynamic_shapes=({0: batch}, None, None, None, None))
    run_and_verify(bundle(tmp_path, program, Mixed(), [inputs(6), inputs(2)]), 2)
    assert "sizes=6,3,4,5 dim_order=0,2,3,1 shape=bounded" in output_of("inspect_program", tmp_path / "model.pte")


def test_flatbuffers_reads_what_tenlay_writes(tmp_path):
    inputs = (image(1, 3, 4, 5), image(2, 4, 3, 3), -3, False, 0.25)
    program = export(Mixed(), inputs)
    read = serialize.deserialize_from_flatbuffer_to_bundled_program(bundle(tmp_path, program, Mixed(), [inputs]))
    assert read.version == 2 and bytes(read.program) == program.buffer
    x, _, count, flag, factor = (value.val for value in read.method_test_suites[0].test_cases[0].inputs)
    assert (x.sizes, list(x.dim_order)) == ([1, 3, 4, 5], [0, 2, 3, 1])
    assert bytes(x.data) == inputs[0].permute(0, 2, 3, 1).contiguous().numpy().tobytes()
    assert (count.int_val, flag.bool_val, factor.double_val) == inputs[2:]


def test_tenlay_reads_what_flatbuffers_writes(tmp_path):
    module = convolutions()
    x = image(1, 3, 8, 6)
    program = export(module, (x,))
    suites = [MethodTestSuite("forward", [MethodTestCase((x,), (module(x),))])]
    bundled = BundledProgram(program, suites)
    (tmp_path / "theirs").write_bytes(serialize.serialize_from_bundled_program_to_flatbuffer(bundled))
    report = output_of("inspect_program", tmp_path / "theirs")

    plan = deserialize_pte_binary(program.buffer).program.execution_plan[0]
    assert f"arena bytes: {','.join(map(str, plan.non_const_buffer_sizes[1:]))}\n" in report
    assert f"operators: {','.join(f'{op.name}.{op.overload}' for op in plan.operators)}\n" in report
    stored = bundled.serialize_to_schema().method_test_suites[0].test_cases[0].inputs[0].val
    line = report.split("case 0\n")[1].splitlines()[0]
    assert f"sizes=1,3,8,6 dim_order={','.join(map(str, stored.dim_order))}" in line
    assert ("scrambled" in line) == (list(stored.dim_order) != [0, 2, 3, 1])
