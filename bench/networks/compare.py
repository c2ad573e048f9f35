"""Times whole networks in tenlay, LiteRT, OpenVINO and ONNX Runtime, in turns, and checks every output."""

import argparse
import math
import os
import statistics
import sys
from pathlib import Path

import numpy
import tenlay

from bench.networks.onnx_graph import Unsupported, has_float_weights
from bench.networks.runtimes import PEERS, Tensors, in_tenlay, reference_outputs
from examples.support.stopwatch import cpu_name, let_threads_rest, time_turn
from examples.support.tables import milliseconds, print_header, print_row, thread_count

BUILT = Path(__file__).resolve().parents[2] / "build/networks"
RESNETS = {name: f"timm/{name}.a1_in1k" for name in ("resnet18", "resnet34", "resnet50")}
OTHERS = {"mobilenet_v2": "timm/mobilenetv2_100.ra_in1k", "efficientnet_b0": "timm/efficientnet_b0.ra_in1k"}
PRETRAINED = RESNETS | {f"{name}_f32": source for name, source in (RESNETS | OTHERS).items()}
FLOAT_TOLERANCE = 1e-4  # Of the largest output.
THREADS = (1, 2)


class Row:
    """One model in every runtime that takes it, by runtime and threads."""

    def __init__(self, folder: Path) -> None:
        self.name = folder.resolve().name
        path = folder / "model.tflite"
        inputs = [numpy.load(npy) for npy in sorted((folder / "0/inputs").glob("*.npy"), key=lambda npy: int(npy.stem))]
        self.loaded = {("tenlay", count): in_tenlay(path, inputs, count) for count in THREADS}
        for peer, load in PEERS.items():
            try:
                self.loaded |= {(peer, count): load(path, inputs, count) for count in THREADS}
            except (Unsupported, RuntimeError) as error:
                print(f"{self.name}: {peer} refuses it: {error}", file=sys.stderr)
        self.seconds = dict.fromkeys(self.loaded, math.inf)
        wanted = reference_outputs(path, inputs)
        self.is_float = has_float_weights(path)
        self.errors: dict[str, float] = {}
        for (runtime, _), each in self.loaded.items():
            each.run()
            self.errors[runtime] = max(
                self.errors.get(runtime, 0), relative_error(each.outputs(), wanted, self.is_float)
            )

    def take_turns(self) -> None:
        """Turns are short, since a shared machine is seldom quiet for long."""
        for key in sorted(self.loaded, key=lambda key: key[1]):
            self.seconds[key] = min(self.seconds[key], *(time_turn(self.loaded[key].run, 0.005) for _ in range(2)))
            if key[1] > 1:
                let_threads_rest()

    def differs(self, runtime: str) -> bool:
        return not self.errors[runtime] <= (FLOAT_TOLERANCE if self.is_float else 0)

    def lead(self, threads: int) -> float:
        fastest = min(self.seconds.get((peer, threads), math.inf) for peer in PEERS)
        return fastest / self.seconds["tenlay", threads]

    def cell(self, runtime: str, threads: int) -> str:
        if (runtime, threads) not in self.seconds:
            return "-"
        return milliseconds(self.seconds[runtime, threads]) + ("!" if self.differs(runtime) else "")


def folder_of(model: str) -> Path:
    if model not in PRETRAINED:
        return Path(model)
    if not (BUILT / model / "model.tflite").exists():
        from bench.networks.timm_files import write_classifier  # Only this needs PyTorch.

        write_classifier(PRETRAINED[model], BUILT / model, model.endswith("_f32"))
    return BUILT / model


def relative_error(found: Tensors, wanted: Tensors, is_float: bool) -> float:
    """The RMS difference over the standard deviation of what was wanted, or for floats the largest over the largest."""
    ours, theirs = (numpy.concatenate([each.ravel() for each in side]).astype(float) for side in (found, wanted))
    if is_float:
        return float(numpy.nan_to_num(abs(ours - theirs).max() / (abs(theirs).max() or 1), nan=math.inf))
    return float(numpy.sqrt(numpy.mean((ours - theirs) ** 2)) / (theirs.std() or 1))


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    print_header(*headings)
    for row in rows:
        print_row(*row)


def print_results(rows: list[Row]) -> None:
    runtimes = ["tenlay", *PEERS]
    print(f"Milliseconds on {cpu_name()}. ! marks outputs that differ from those of LiteRT's reference kernels.")
    for threads in THREADS:
        ratios = {"vs best peer": [row.lead(threads) for row in rows]}
        if threads > 1:
            ratios["vs one thread"] = [row.seconds["tenlay", 1] / row.seconds["tenlay", threads] for row in rows]
        lines = [[row.name, *(row.cell(runtime, threads) for runtime in runtimes)] for row in rows]
        lines.append(["geometric mean", *[""] * len(runtimes)])
        for column in ratios.values():
            for line, ratio in zip(lines, [*column, statistics.geometric_mean(column)], strict=True):
                line.append(f"{ratio:.2f}")
        print_table([thread_count(threads), *runtimes, *ratios], lines)
    errors = [[f"{row.errors[each]:.2g}" if each in row.errors else "-" for each in runtimes] for row in rows]
    print_table(["error", *runtimes], [[row.name, *cells] for row, cells in zip(rows, errors, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/networks/run", description=__doc__)
    parser.add_argument(
        "models",
        nargs="*",
        default=list(RESNETS),
        help=f"{', '.join(PRETRAINED)}, or a folder that has model.tflite and its inputs as 0/inputs/0.npy and so on",
    )
    parser.add_argument("--passes", type=int, default=20, help="each gives every runtime two turns")
    parser.add_argument(
        "--avx2", action="store_true", help="caps tenlay and OpenVINO; the other two have no such setting"
    )
    given = parser.parse_args()
    if given.passes < 1:
        parser.error("--passes must be at least 1")
    if given.avx2:
        os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX2"
        tenlay.set_isa_limit("avx2")
    rows = []
    for model in given.models:
        try:
            rows.append(Row(folder_of(model)))
        except (OSError, RuntimeError, ValueError) as error:
            print(f"{model}: {error}", file=sys.stderr)
    for _ in range(given.passes):
        for row in rows:
            row.take_turns()
    if rows:
        print_results(rows)
    if len(rows) < len(given.models) or any(row.differs("tenlay") for row in rows):
        sys.exit("Not every model ran in tenlay and gave the reference's outputs.")


if __name__ == "__main__":
    main()
