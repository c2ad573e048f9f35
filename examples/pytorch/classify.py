"""Runs a pretrained classifier in int8 on photographs, beside float PyTorch."""

import argparse
import sys
from pathlib import Path

import tenlay_ops
import timm
import torch
from tenlay.export.layers import ExportError
from torch.utils.dlpack import to_dlpack

from examples.pytorch.int8_export import export_int8
from examples.pytorch.photographs import CALIBRATION, PHOTOGRAPHS, SHIPPED, PretrainedModel


class Classifier(PretrainedModel):
    def __init__(self, name: str, calibration: list[Path]) -> None:
        super().__init__(name)
        self.calibration = self.batch_of(calibration)
        self.network = export_int8(self.model, self.config["mean"], self.config["std"], self.calibration)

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", nargs="*", type=Path, default=[SHIPPED / name for name in PHOTOGRAPHS])
    parser.add_argument("--model", default="timm/resnet18.a1_in1k", help="a ResNet of timm's: a name or a folder")
    parser.add_argument("--calibration", nargs="+", type=Path, default=[SHIPPED / name for name in CALIBRATION])
    parser.add_argument("--isa", help="the highest tier to use")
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


if __name__ == "__main__":
    main()
