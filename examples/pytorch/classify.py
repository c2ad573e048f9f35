"""Runs a pretrained classifier in int8 on photographs, beside float PyTorch, ONNX Runtime and ExecuTorch."""

import argparse
import functools
import sys
from collections.abc import Callable
from pathlib import Path

import skimage.data
import tenlay_ops
import timm
import torch
from PIL import Image, ImageOps
from torch.utils.dlpack import to_dlpack
from torchvision.transforms import functional

from examples.pytorch.int8_export import export_int8
from examples.pytorch.int8_peers import executorch_xnnpack, onnx_runtime
from examples.support.stopwatch import cpu_name, median_seconds
from examples.tenlay_export.layers import ExportError

SHIPPED = Path(skimage.data.__file__).parent
PHOTOGRAPHS = ["chelsea.png", "coffee.png", "rocket.jpg", "motorcycle_left.png", "camera.png", "astronaut.png"]
CALIBRATION = [
    "brick.png",
    "coins.png",
    "grass.png",
    "hubble_deep_field.jpg",
    "ihc.png",
    "moon.png",
    "retina.jpg",
    "clock_motion.png",
    "page.png",
    "color.png",
]


class Classifier:
    def __init__(self, name: str, calibration: list[Path]) -> None:
        source = "local-dir" if Path(name).is_dir() else "hf-hub"
        self.model = timm.create_model(f"{source}:{name}", pretrained=True).eval().requires_grad_(False)
        self.config = timm.data.resolve_model_data_config(self.model)
        self.calibration = torch.cat([self.normalized(self.read(path)) for path in calibration])
        self.network = export_int8(self.model, self.config["mean"], self.config["std"], self.calibration)

    def read(self, path: Path) -> torch.Tensor:
        """Interleaved 8-bit RGB, cropped as the model expects."""
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file).convert("RGB")
        side = self.config["input_size"][1]
        image = functional.resize(image, int(side / self.config["crop_pct"]), functional.InterpolationMode.BICUBIC)
        return functional.pil_to_tensor(functional.center_crop(image, side)).permute(1, 2, 0).contiguous()

    def normalized(self, pixels: torch.Tensor) -> torch.Tensor:
        image = (pixels / 255 - torch.tensor(self.config["mean"])) / torch.tensor(self.config["std"])
        return image[None].permute(0, 3, 1, 2)

    def float_scores(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model(self.normalized(pixels))[0]

    def int8_scores(self, pixels: torch.Tensor, threads: int = 1) -> torch.Tensor:
        scores = torch.empty(self.model.num_classes)
        self.network.run(to_dlpack(pixels), to_dlpack(scores), threads)
        return scores


def print_classes(classifier: Classifier, photographs: dict[str, torch.Tensor]) -> None:
    describe = timm.data.ImageNetInfo().index_to_description if classifier.model.num_classes == 1000 else str
    print("| photograph | float PyTorch | its lead | tenlay int8 | largest error |\n|---|---|---:|---|---:|")
    for name, pixels in photographs.items():
        real, ours = classifier.float_scores(pixels), classifier.int8_scores(pixels)
        first, second = real.topk(2).values
        tops = [describe(int(scores.argmax())).split(",")[0] for scores in (real, ours)]
        print(f"| {name} | {tops[0]} | {first - second:.2f} | {tops[1]} | {(real - ours).abs().max():.2f} |")


def print_times(classifier: Classifier, photographs: list[torch.Tensor], passes: int) -> None:
    """The peers start from a normalized image, and tenlay from the pixels."""
    peers = {
        "ONNX Runtime": onnx_runtime(classifier.model, classifier.calibration),
        "ExecuTorch": executorch_xnnpack(classifier.model, classifier.calibration),
    }
    print(f"\nMilliseconds on {cpu_name()}\n")
    print("| threads | tenlay | ONNX Runtime | ExecuTorch | vs best peer |\n|---|---:|---:|---:|---:|")
    for threads in (1, 2):
        loaded = {name: load(threads) for name, load in peers.items()}
        image = classifier.normalized(photographs[0])
        contenders: dict[str, Callable[[], object]] = {
            name: functools.partial(run, image) for name, run in loaded.items()
        }
        seconds = median_seconds(
            {"tenlay": functools.partial(classifier.int8_scores, photographs[0], threads), **contenders}, passes
        )
        cells = " | ".join(f"{1e3 * value:.2f}" for value in seconds.values())
        print(f"| {threads} | {cells} | {min(seconds[name] for name in peers) / seconds['tenlay']:.2f} |")
    print()
    for name, run in loaded.items():
        agreed = sum(run(classifier.normalized(p)).argmax() == classifier.float_scores(p).argmax() for p in photographs)
        print(f"{name} has float PyTorch's top class on {agreed} of {len(photographs)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", nargs="*", type=Path, default=[SHIPPED / name for name in PHOTOGRAPHS])
    parser.add_argument("--model", default="timm/resnet18.a1_in1k", help="a ResNet of timm's: a name or a folder")
    parser.add_argument("--calibration", nargs="+", type=Path, default=[SHIPPED / name for name in CALIBRATION])
    parser.add_argument("--passes", type=int, default=15, help="of timing; 0 leaves it out")
    parser.add_argument("--isa", help="caps tenlay alone")
    arguments = parser.parse_args()
    try:
        if arguments.isa:
            tenlay_ops.set_isa_limit(arguments.isa)
        classifier = Classifier(arguments.model, arguments.calibration)
        photographs = [classifier.read(path) for path in arguments.photographs]
    except (ExportError, OSError, RuntimeError, ValueError) as error:
        sys.exit(f"classify: {error}")
    print_classes(
        classifier, {path.name: pixels for path, pixels in zip(arguments.photographs, photographs, strict=True)}
    )
    if arguments.passes > 0:
        print_times(classifier, photographs, arguments.passes)


if __name__ == "__main__":
    main()
