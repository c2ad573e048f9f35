"""Writes a case as a TOSA 1.0 model, the form in which ExecuTorch hands it over, and compiles it with Vela."""

import multiprocessing
import os
import pathlib
import tempfile

import delegate_cases as cases
import numpy as np
import tosa_serializer as ts
from ethosu.vela import vela

_DTYPES = {"i8": ts.DType.INT8, "i16": ts.DType.INT16, "i32": ts.DType.INT32}
# Accelerator, system and memory mode: ExecuTorch's defaults.
_NPUS = {
    "u55": ("ethos-u55-128", "Ethos_U55_High_End_Embedded", "Shared_Sram"),
    "u85": ("ethos-u85-256", "Ethos_U85_SYS_DRAM_Mid", "Sram_Only"),
}


class _Model:
    """A chain of operators on one input."""

    def __init__(self, shape, dtype):
        self.graph = ts.TosaSerializer("", targetMajor=1, targetMinor=0, targetPatch=0, targetDraft=False)
        self.dtype = _DTYPES[dtype]
        self.last = ts.TosaSerializerTensor("input", shape, self.dtype, data=None)
        self.graph.addInputTensor(self.last)
        self.constants = 0

    def constant(self, values, dtype=ts.DType.INT8):
        self.constants += 1
        name = f"constant{self.constants}"
        self.graph.addConst(list(np.shape(values)), dtype, values, name)
        return name

    def append(self, operator, attribute, shape, operands=(), dtype=None, **settings):
        attributes = ts.TosaSerializerAttribute()
        getattr(attributes, attribute + "Attribute")(**settings)
        output = self.graph.addIntermediate(shape, dtype or self.dtype)
        self.graph.addOperator(operator, [self.last.name, *operands], [output.name], attributes)
        self.last = output

    def serialize(self):
        self.graph.addOutputTensor(self.last)
        return self.graph.serialize()


def _movement(case):
    model = _Model(case["input"], case["dtype"])
    if case["operator"] == "view":
        model.append(ts.Op.RESHAPE, "Reshape", case["output"], [model.constant(case["output"], ts.DType.SHAPE)])
    else:
        model.append(ts.Op.TRANSPOSE, "Transpose", [case["input"][axis] for axis in case["axes"]], perms=case["axes"])
    return model


def _append_conv(model, case, shape, window):
    outputs, _, *kernel = case["weights"]
    channels = case["input"][1]
    if case["groups"] == 1:
        operator, attribute = ts.Op.CONV2D, "Conv2d"
        layout = [outputs, *kernel, channels]
    else:
        operator, attribute = ts.Op.DEPTHWISE_CONV2D, "DepthwiseConv2d"
        layout = [*kernel, channels, outputs // channels]
    wide = ts.DType.INT32
    weights = model.constant(np.random.default_rng(0).integers(-2, 3, layout, np.int8))
    operands = [weights, model.constant(np.ones(outputs, np.int32), wide), model.constant([0]), model.constant([0])]
    settings = {"dilation": case["dilation"], "local_bound": False, "acc_type": wide}
    model.append(operator, attribute, [*shape, outputs], operands, wide, **window, **settings)

    scaling = [model.constant([1 << 30], wide), model.constant([36]), model.constant([0], wide), model.constant([0])]
    settings = {"scale32": True, "per_channel": False, "input_unsigned": False, "output_unsigned": False}
    rounding = ts.RoundingMode.SINGLE_ROUND
    model.append(ts.Op.RESCALE, "Rescale", [*shape, outputs], scaling, rounding_mode=rounding, **settings)


def _sliding(case):
    batch, channels, *pixels = case["input"]
    kernel = cases.kernel_of(case)
    shape = [batch, *cases.output_pixels(case)]
    window = {"stride": case["stride"], "pad": [pad for pad in case["padding"] for _ in range(2)]}
    model = _Model([batch, *pixels, channels], case["dtype"])
    if case["operator"] == "conv":
        _append_conv(model, case, shape, window)
    elif case["operator"] == "max_pool":
        mode = ts.NanPropagationMode.PROPAGATE
        model.append(ts.Op.MAX_POOL2D, "MaxPool2d", [*shape, channels], kernel=kernel, nan_mode=mode, **window)
    else:
        zeros = [model.constant([0]), model.constant([0])]
        wide = ts.DType.INT32
        model.append(ts.Op.AVG_POOL2D, "AvgPool2d", [*shape, channels], zeros, kernel=kernel, acc_type=wide, **window)
    return model


def _run_vela(folder, npu):
    log = os.open(folder / "log", os.O_WRONLY | os.O_CREAT)
    os.dup2(log, 1)
    os.dup2(log, 2)
    accelerator, system, memory = _NPUS[npu]
    flags = [f"--accelerator-config={accelerator}", f"--system-config={system}", f"--memory-mode={memory}"]
    vela.main([*flags, "--config=Arm/vela.ini", "--output-format=raw", f"--output-dir={folder}", f"{folder}/m.tosa"])


def compile_case(case, npu, seconds=15):
    """Whether the operator is on the NPU, and Vela's log. A TOSA model has no CPU fallback, so output means yes."""
    model = _movement(case) if case["operator"] in ("view", "permute") else _sliding(case)
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        (folder / "m.tosa").write_bytes(model.serialize())
        # In a process of its own, because Vela can crash.
        process = multiprocessing.get_context("fork").Process(target=_run_vela, args=(folder, npu))
        process.start()
        process.join(seconds)
        if process.is_alive():
            process.kill()
            process.join()
            return False, f"no answer in {seconds} s"
        return (folder / "m_vela.npz").exists(), (folder / "log").read_text(errors="replace")
