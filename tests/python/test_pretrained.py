"""Trained models and a test bundle, from the installed package through ExecuTorch."""

import subprocess
import sys

import numpy
import pytest
import torch
from executorch.extension.pybindings import portable_lib
from lowering import check_matches, lowered

from bench.executorch_backend import LAYOUTS, MODELS, Network
from examples.pytorch.photographs import PHOTOGRAPHS, SHIPPED, PretrainedModel
from examples.support.executorch_programs import loaded


def command(*arguments):
    return subprocess.check_output([sys.executable, "-m", "tenlay", *map(str, arguments)], text=True)


@pytest.mark.parametrize("name", MODELS)
def test_in_int8_it_is_as_near_to_the_graph_as_xnnpack_is(name):
    network = Network(name)
    errors = network.errors()
    print(name, errors)
    # One rounding that goes the other way changes many after it, so equally good runtimes differ by chance.
    assert errors["tenlay"] < 1.1 * errors["XNNPACK"]
    first, second = (loaded(network.programs["tenlay", each])(network.image(0, each)).clone() for each in LAYOUTS)
    assert torch.equal(first, second)


@pytest.mark.parametrize("name", MODELS.values())
def test_in_float_it_takes_all_at_any_batch(name):
    source = PretrainedModel(name)
    images = source.batch_of([SHIPPED / each for each in PHOTOGRAPHS]).contiguous()
    program = lowered(source.model, (images[:2],), dynamic_shapes=({0: torch.export.Dim("batch", max=6)},))
    assert (program.left, len(program.blobs)) == ([], 1)
    for count in (6, 1):
        check_matches(program, source.model, (images[:count],), 1e-4)


def test_executorch_verifies_a_bundle(tmp_path):
    source = PretrainedModel(MODELS["mobilenet_v3"])
    images = [
        source.batch_of([SHIPPED / each]).contiguous(memory_format=torch.channels_last) for each in PHOTOGRAPHS[:2]
    ]
    (tmp_path / "model.pte").write_bytes(lowered(source.model, (images[0],)).buffer)
    cases = []
    for index, image in enumerate(images):
        numpy.save(tmp_path / f"x{index}.npy", image.contiguous().numpy())
        numpy.save(tmp_path / f"y{index}.npy", source.model(image).numpy() + index)  # The second is wrong.
        cases += ["--case", "--input", tmp_path / f"x{index}.npy", "--expected", tmp_path / f"y{index}.npy"]
    command("bundle", tmp_path / "model.pte", tmp_path / "model.bpte", *cases)
    assert "sizes=1,3,224,224 dim_order=0,2,3,1" in command("inspect", tmp_path / "model.bpte")

    data = (tmp_path / "model.bpte").read_bytes()
    bundle = portable_lib._load_bundled_program_from_buffer(data)
    bundle.verify_result_with_bundled_expected_output("forward", 0, rtol=1e-3, atol=1e-3)
    with pytest.raises(RuntimeError):
        bundle.verify_result_with_bundled_expected_output("forward", 1, rtol=1e-3, atol=1e-3)
