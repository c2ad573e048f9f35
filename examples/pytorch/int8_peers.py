"""The same classifier in int8 under other runtimes, each quantized by its own tools."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import onnxruntime
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.backends.xnnpack.quantizer.xnnpack_quantizer import XNNPACKQuantizer, get_symmetric_quantization_config
from executorch.exir import to_edge_transform_and_lower
from executorch.extension.pybindings import portable_lib
from onnxruntime import quantization
from torch import nn
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

# From a normalized, channels-last image to scores.
Classifier = Callable[[torch.Tensor], torch.Tensor]
# Makes one that runs on this many threads.
Loader = Callable[[int], Classifier]


class TakesNhwc(nn.Module):
    """ONNX Runtime's int8 kernels are channels-last, and it cancels this permute against its own."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return self.model(image.permute(0, 3, 1, 2))


class Images(quantization.CalibrationDataReader):
    def __init__(self, batch: torch.Tensor) -> None:
        self.left = ({"image": image[None].numpy()} for image in batch)

    def get_next(self) -> dict[str, object] | None:
        return next(self.left, None)


def onnx_runtime(model: nn.Module, calibration: torch.Tensor) -> Loader:
    """uint8 activations by int8 weights, which is its fastest form on x86."""
    images = calibration.permute(0, 2, 3, 1).contiguous()
    with tempfile.TemporaryDirectory() as folder:
        real, quantized = Path(folder, "f32.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(TakesNhwc(model).eval(), (images[:1],), real, input_names=["image"], dynamo=False)
        quantization.quantize_static(
            real, quantized, Images(images), per_channel=True, activation_type=quantization.QuantType.QUInt8
        )
        serialized = quantized.read_bytes()

    def load(threads: int) -> Classifier:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(serialized, options, providers=["CPUExecutionProvider"])
        return lambda image: torch.from_numpy(session.run(None, {"image": image.permute(0, 2, 3, 1).numpy()})[0])

    return load


def executorch_xnnpack(model: nn.Module, calibration: torch.Tensor) -> Loader:
    images = calibration.contiguous(memory_format=torch.channels_last).split(1)
    quantizer = XNNPACKQuantizer().set_global(get_symmetric_quantization_config(is_per_channel=True))
    prepared = prepare_pt2e(torch.export.export(model, images[:1]).module(), quantizer)
    for image in images:
        prepared(image)
    program = torch.export.export(convert_pt2e(prepared), images[:1])
    serialized = to_edge_transform_and_lower(program, partitioner=[XnnpackPartitioner()]).to_executorch().buffer

    def load(threads: int) -> Classifier:
        """Its pool belongs to the process, so a classifier from an earlier call must not run again."""
        portable_lib._unsafe_reset_threadpool(threads)
        module = portable_lib._load_for_executorch_from_buffer(serialized)
        return lambda image: module.forward((image,))[0]

    return load
