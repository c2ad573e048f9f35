"""Each runtime, ready to run one .tflite file on given inputs. Whatever can be done once is done before it is timed."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy
import onnxruntime
import openvino
import tenlay
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from bench.networks.onnx_graph import as_onnx, has_float_weights, onnx_inputs
from examples.support.stopwatch import time_turn

Tensors = list[numpy.ndarray]


@dataclass(frozen=True)
class Loaded:
    run: Callable[[], object]
    outputs: Callable[[], Tensors]  # Of the last run.
    kept: object = None  # What a runtime points to.


def in_tenlay(path: Path, inputs: Tensors, threads: int) -> Loaded:
    """It rounds as LiteRT's reference kernels do. Each call makes new arrays for its outputs."""
    run = functools.partial(tenlay.load(path, threads=threads, litert=True), *inputs)

    def outputs() -> Tensors:
        found = run()
        return list(found) if isinstance(found, tuple) else [found]

    return Loaded(run, outputs)


def in_litert(path: Path, inputs: Tensors, threads: int, kernels: OpResolverType = OpResolverType.AUTO) -> Loaded:
    interpreter = Interpreter(str(path), num_threads=threads, experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    for described, values in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(described["index"], values)
    outputs = [described["index"] for described in interpreter.get_output_details()]
    return Loaded(interpreter.invoke, lambda: [interpreter.get_tensor(index) for index in outputs])


def compiled_by_openvino(model: Path | openvino.Model, inputs: Tensors, threads: int, **more: str) -> Loaded:
    settings = {"PERFORMANCE_HINT": "LATENCY", "NUM_STREAMS": 1, "INFERENCE_NUM_THREADS": threads}
    compiled = openvino.Core().compile_model(model, "CPU", settings | more | {"ENABLE_CPU_PINNING": False})
    request = compiled.create_infer_request()
    for index, values in enumerate(inputs):
        request.set_input_tensor(index, openvino.Tensor(values))
    # The base class's method, without Python's handling of inputs and copying of outputs.
    run = functools.partial(super(openvino.InferRequest, request).infer, {}, share_outputs=True, decode_strings=False)
    return Loaded(run, lambda: [each.data for each in request.output_tensors])


def in_openvino(path: Path, inputs: Tensors, threads: int) -> Loaded:
    """A float model is held to fp32, and goes in whichever of its two forms is faster."""
    if not has_float_weights(path):
        return compiled_by_openvino(path, inputs, threads)
    forms = [(path, inputs), (openvino.Core().read_model(as_onnx(path.read_bytes())), onnx_inputs(path, inputs))]
    loaded = [compiled_by_openvino(*form, threads, INFERENCE_PRECISION_HINT="f32") for form in forms]
    turns = [(time_turn(each.run, 0.005), index) for _ in range(10) for index, each in enumerate(loaded)]
    return loaded[min(turns)[1]]


def in_onnx_runtime(path: Path, inputs: Tensors, threads: int) -> Loaded:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(as_onnx(path.read_bytes()), options, providers=["CPUExecutionProvider"])
    taken = onnx_inputs(path, inputs)
    binding = session.io_binding()
    for described, values in zip(session.get_inputs(), taken, strict=True):
        binding.bind_cpu_input(described.name, values)
    for described in session.get_outputs():
        binding.bind_output(described.name)
    signed = [each["dtype"] == numpy.int8 for each in Interpreter(str(path)).get_output_details()]

    def outputs() -> Tensors:
        found = zip(binding.copy_outputs_to_cpu(), signed, strict=True)
        return [(each ^ 128).view(numpy.int8) if is_signed else each for each, is_signed in found]

    return Loaded(functools.partial(session.run_with_iobinding, binding), outputs, taken)


def reference_outputs(path: Path, inputs: Tensors) -> Tensors:
    reference = in_litert(path, inputs, 1, OpResolverType.BUILTIN_REF)
    reference.run()
    return reference.outputs()


PEERS = {"LiteRT": in_litert, "OpenVINO": in_openvino, "ONNX Runtime": in_onnx_runtime}
