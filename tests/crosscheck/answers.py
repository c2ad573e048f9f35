#!/usr/bin/env python3
"""Asks the real toolchains about seeded single operators. Run as a script, it writes tests/delegate/answers.tsv."""

import multiprocessing
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import backends
import delegate_cases as cases
import large_cases as large
import small_cases as small
import torch
import vela_compiler
from executorch.runtime import Runtime
from tflite_models import tflite_file
from torch_models import module_and_inputs
from torchao import quantization
from tosa_models import tosa_file

PLACED, NO_ANSWER = "placed", "no answer"
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["answers"])


def by_vela_from_tosa(case, npu):
    """A TOSA model has no CPU to fall back on."""
    vela_compiler.compiled(tosa_file(case), ".tosa", npu)


def by_vela_from_tflite(case, npu):
    operators = vela_compiler.operators_in(vela_compiler.compiled(tflite_file(case), ".tflite", npu))
    assert {name for name, _ in operators} <= {"ethos-u"}, "it stays on the CPU"


def check_all_taken(lowered):
    left = backends.portable_calls(lowered)
    assert not left, f"{backends.name_of(left[0])} stays on the CPU"


def by_ethos_u_backend(case, npu):
    check_all_taken(backends.lowered_to_ethos_u(*module_and_inputs(case), npu))


def by_cortex_m(case, use_explicit_layout):
    check_all_taken(backends.lowered_to_cortex_m(*module_and_inputs(case), use_explicit_layout))


def quantized_as_described(module, inputs, case):
    if "block" in case:
        weights = torch.int4 if case["weight_bits"] == "4" else torch.int8
        blocks = quantization.PerGroup(case["block"])
        config = quantization.Int8DynamicActivationIntxWeightConfig(weight_dtype=weights, weight_granularity=blocks)
        quantization.quantize_(module, config)
    elif case["dtype"] == "i8":
        settings = {
            "is_per_channel": case.get("weight_scales") == "channel",
            "is_dynamic": case.get("dynamic") == "yes",
        }
        weight_range = {"weight_qmin": -8, "weight_qmax": 7} if case.get("weight_bits") == "4" else {}
        return backends.quantized_for_xnnpack(module, inputs, **settings, **weight_range)
    return module


def by_xnnpack(case):
    """It must also load, run, and give about what PyTorch does."""
    module, inputs = module_and_inputs(case)
    module = quantized_as_described(module, inputs, case)
    lowered = backends.lowered_to_xnnpack(module, inputs, enable_bf16=case.get("enable_bf16") == "yes")
    check_all_taken(lowered)
    found = Runtime.get().load_program(lowered.to_executorch().buffer).load_method("forward").execute(inputs)[0]
    expected = module(*inputs).float()
    assert found.shape == expected.shape, "its output has other sizes"
    assert (found - expected).abs().max() <= 0.05 * expected.abs().max() + 0.01, "its output is wrong"


FOR_VELA = [
    large.permute,
    large.view,
    large.linear,
    large.matmul,
    large.resize,
    large.flip,
    large.pad,
    large.concatenate,
]
FROM_TOSA = [*FOR_VELA, large.conv, large.transposed_conv, large.pool, large.reduce, large.binary]
FROM_TFLITE = [*FOR_VELA, large.tflite_window, large.tflite_reduce, large.tflite_other]
SMALL = [small.conv, small.pool, small.arithmetic, small.movement]
IN_INT8 = [small.of_dtypes(make, "i8") for make in (*SMALL, small.plain_linear)]

# For each target of check_delegates, its tool and the kinds of case that suit that.
SURVEYS = {
    **{f"ethos-{npu}": (partial(by_vela_from_tosa, npu=npu), FROM_TOSA) for npu in vela_compiler.NPUS},
    **{f"ethos-{npu}:tflite": (partial(by_vela_from_tflite, npu=npu), FROM_TFLITE) for npu in vela_compiler.NPUS},
    **{f"ethos-{npu}:executorch": (partial(by_ethos_u_backend, npu=npu), IN_INT8) for npu in vela_compiler.NPUS},
    "cortex-m": (partial(by_cortex_m, use_explicit_layout=False), IN_INT8),
    "cortex-m:explicit": (partial(by_cortex_m, use_explicit_layout=True), IN_INT8),
    "xnnpack": (by_xnnpack, [small.linear, *(small.of_dtypes(make, "i8", "i8", "f32", "f16") for make in SMALL)]),
}


def _answer_each(ask, asked, pipe):
    torch.set_num_threads(1)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    for case in asked:
        try:
            ask(case)
            pipe.send(PLACED)
        except Exception as error:
            cause: BaseException = error
            while cause.__cause__:
                cause = cause.__cause__
            pipe.send(re.sub(r"\S*/\S+", "a file", " ".join(str(cause).split()))[:100])


def answers_of(ask, asked, seconds=20):
    """For each case PLACED, NO_ANSWER, or why not. The tools can crash or hang, so another process runs them."""
    answers: list[str] = []
    while len(answers) < len(asked):
        receiver, sender = PROCESSES.Pipe(duplex=False)
        process = PROCESSES.Process(target=_answer_each, args=(ask, asked[len(answers) :], sender))
        process.start()
        sender.close()
        try:
            while len(answers) < len(asked) and receiver.poll(seconds):
                answers.append(receiver.recv())
            answers += [NO_ANSWER] * (len(answers) < len(asked))
        except EOFError:
            answers.append("it crashes")
        process.kill()
        process.join()
    return answers


def survey(target, makers, count, seed):
    """Each case with its answer, but for those that got none in time."""
    asked = [case for make in makers for case in cases.seeded(make, count, seed)]
    halves = [asked[::2], asked[1::2]]
    with ThreadPoolExecutor(2) as pool:
        answers = chain(*pool.map(partial(answers_of, SURVEYS[target][0]), halves))
    return [(case, answer) for case, answer in zip(chain(*halves), answers, strict=True) if answer != NO_ANSWER]


def record(path):
    tools = f"Vela {version('ethos-u-vela')} and ExecuTorch {version('executorch')}"
    lines = [f"# What {tools} answered, from tests/crosscheck/answers.py.", "target\targuments\tanswer"]
    for target, (_, makers) in SURVEYS.items():
        for case, answer in survey(target, makers, 80 // len(makers), "recorded"):
            lines.append("\t".join([target, " ".join(cases.command_line(case)), answer]))
    path.write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    record(Path(sys.argv[1]))
