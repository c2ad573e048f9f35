"""Times pretrained networks inside ExecuTorch, on tenlay's backend and on XNNPACK's, from the same graph."""

import argparse
import functools
import statistics
from collections.abc import Callable, Sequence
from typing import Any

import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.backends.xnnpack.quantizer.xnnpack_quantizer import XNNPACKQuantizer, get_symmetric_quantization_config
from executorch.extension.pybindings import portable_lib
from tenlay.executorch import TenlayPartitioner
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

from examples.pytorch.photographs import CALIBRATION, PHOTOGRAPHS, SHIPPED, PretrainedModel
from examples.support.executorch_programs import loaded, program_of
from examples.support.stopwatch import cpu_name, median_seconds
from examples.support.tables import milliseconds, print_header, print_row, thread_count

MODELS = {
    "mobilenet_v2": "timm/mobilenetv2_100.ra_in1k",
    "mobilenet_v3": "timm/mobilenetv3_large_100.ra_in1k",
    "resnet18": "timm/resnet18.a1_in1k",
}
BACKENDS: dict[str, Callable[[], Any]] = {"tenlay": TenlayPartitioner, "XNNPACK": XnnpackPartitioner}
LAYOUTS = {"contiguous": torch.contiguous_format, "channels-last": torch.channels_last}


def quantized(module: torch.nn.Module, samples: Sequence[Any], varying: Any = None, **settings: Any) -> Any:
    """A sample is a tensor, or a tuple of them."""
    inputs = [each if isinstance(each, tuple) else (each,) for each in samples]
    quantizer = XNNPACKQuantizer().set_global(get_symmetric_quantization_config(**settings))
    prepared = prepare_pt2e(torch.export.export(module, inputs[0], dynamic_shapes=varying).module(), quantizer)
    for each in inputs:
        prepared(*each)
    return convert_pt2e(prepared)


class Network:
    """One graph, with a program for each backend and layout."""

    def __init__(self, name: str, as_float: bool = False, layouts: Sequence[str] = tuple(LAYOUTS)) -> None:
        self.name = name
        source = PretrainedModel(MODELS.get(name, name))
        calibration, photographs = (
            source.batch_of([SHIPPED / each for each in names]) for names in (CALIBRATION, PHOTOGRAPHS)
        )
        turned = [image.rot90(turns, (2, 3)) for image in (photographs, photographs.flip(3)) for turns in range(4)]
        self.images = [image.contiguous() for image in torch.cat(turned).split(1)]
        samples = [image.contiguous() for image in calibration.split(1)]
        self.graph = source.model if as_float else quantized(source.model, samples, is_per_channel=True)
        self.programs = {
            (backend, layout): program_of(self.graph, self.image(0, layout), BACKENDS[backend]())
            for backend in BACKENDS
            for layout in layouts
        }

    def image(self, index: int, layout: str) -> torch.Tensor:
        return self.images[index].contiguous(memory_format=LAYOUTS[layout])

    def errors(self) -> dict[str, float]:
        """By backend, the RMS difference from PyTorch's run of the graph, over the RMS of that."""
        with torch.no_grad():
            wanted = torch.cat([self.graph(image) for image in self.images])
        errors = {}
        for backend in BACKENDS:
            run = loaded(self.programs[backend, "contiguous"])
            found = torch.cat([run(image).clone() for image in self.images])
            errors[backend] = float((found - wanted).norm() / wanted.norm())
        return errors

    def seconds(self, threads: int, passes: int) -> dict[tuple[str, str], float]:
        portable_lib._unsafe_reset_threadpool(threads)  # XNNPACK takes the pool as a program is loaded.
        runs = {
            str(key): functools.partial(loaded(program), self.image(0, key[1]))
            for key, program in self.programs.items()
        }
        return dict(zip(self.programs, median_seconds(runs, passes).values(), strict=True))


def print_times(networks: list[Network], threads: int, passes: int) -> None:
    print_header(thread_count(threads), *BACKENDS, *(f"{each}, channels-last" for each in BACKENDS), "vs XNNPACK")
    ratios = []
    for network in networks:
        seconds = network.seconds(threads, passes)
        ours, theirs = (min(seconds[backend, layout] for layout in LAYOUTS) for backend in BACKENDS)
        ratios.append(theirs / ours)
        cells = [milliseconds(seconds[backend, layout]) for layout in LAYOUTS for backend in BACKENDS]
        print_row(network.name, *cells, f"{ratios[-1]:.2f}")
    print_row("geometric mean", *[""] * 4, f"{statistics.geometric_mean(ratios):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(MODELS), help=f"{', '.join(MODELS)}, or any of timm's")
    parser.add_argument("--float", action="store_true", help="leaves the graph unquantized")
    parser.add_argument("--passes", type=int, default=10)
    given = parser.parse_args()
    if given.passes < 1:
        parser.error("--passes must be at least 1")
    networks = [Network(name, given.float) for name in given.models]
    print(f"Milliseconds on {cpu_name()}. A ratio is between each backend's faster layout.")
    for threads in (1, 2):
        print_times(networks, threads, given.passes)
    print_header("error", *BACKENDS)
    for network in networks:
        print_row(network.name, *(f"{error:.3g}" for error in network.errors().values()))


if __name__ == "__main__":
    main()
