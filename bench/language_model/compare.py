"""Runs one Q4_0 file on tenlay and on llama.cpp, and compares their speed, their perplexity and their quantizers."""

import argparse
import contextlib
import csv
import functools
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import gguf
import numpy
import torch
import transformers

from bench.language_model import llama
from examples.language_model.convert import convert
from examples.language_model.generate import PROGRAM
from examples.pytorch.language_model import TEXT, read_text, tokens_of
from examples.support.stopwatch import cpu_name, let_threads_rest
from examples.support.tables import print_header, print_row

Speeds = tuple[float, float]
CACHES = {
    "f16, tokens first": ["--tokens-first"],
    "bf16": ["--cache", "bf16"],
    "f32": ["--cache", "f32"],
    "f32, tokens first": ["--cache", "f32", "--tokens-first"],
}


def run_tenlay(model: Path, ids: numpy.ndarray, *options: object) -> str:
    numpy.save(tokens := model.with_suffix(".npy"), ids)
    return subprocess.check_output([PROGRAM, model, "--tokens", tokens, *map(str, options)], text=True)


def tenlay_speeds(model: Path, prompt: numpy.ndarray, generated: int, threads: int, *options: str) -> Speeds:
    text = run_tenlay(model, prompt, "--csv", "--generate", generated, "--threads", threads, *options)
    (row,) = csv.DictReader(text.splitlines())
    return float(row["prefill_tokens_per_s"]), float(row["decode_tokens_per_s"])


def peer_speeds(model: Path, prompt: numpy.ndarray, generated: int, threads: int, flash_attention: bool) -> Speeds:
    """In a process of its own, as tenlay is, so that it shares no threads with PyTorch."""
    numpy.save(tokens := model.with_suffix(".npy"), prompt)
    words = map(str, (model, tokens, generated, threads, int(flash_attention)))
    prefill, decode = subprocess.check_output([sys.executable, "-B", "-m", llama.__name__, *words]).split()
    return float(prefill), float(decode)


def read_limit(model: Path, threads: int) -> Speeds:
    """In decode, the tokens a second that only reading the weights allows."""
    tensors = {tensor.name: tensor.n_bytes for tensor in gguf.GGUFReader(model).tensors}
    size = sum(tensors.values()) - tensors["token_embd.weight"] * ("output.weight" in tensors)
    command = [PROGRAM.with_name("bench_read"), "--bytes", size, "--threads", threads]
    return 0, float(subprocess.check_output(list(map(str, command)))) / size


def best_speeds(contenders: dict[str, Callable[[], Speeds]], passes: int) -> dict[str, numpy.ndarray]:
    best = {name: numpy.zeros(2) for name in contenders}
    for _ in range(passes):
        for name, run in contenders.items():
            let_threads_rest()
            best[name] = numpy.maximum(best[name], run())
    return best


def print_speeds(model: Path, prompt: numpy.ndarray, generated: int, passes: int) -> None:
    phases = [each for phase in ("prefill", "decode") for each in (phase, "llama.cpp", f"{phase} ratio")]
    print_header("threads", *phases, "read limit", "share", texts=0)
    for threads in (1, 2):
        contenders: dict[str, Callable[[], Speeds]] = {
            "tenlay": functools.partial(tenlay_speeds, model, prompt, generated, threads),
            "flash": functools.partial(peer_speeds, model, prompt, generated, threads, True),
            "plain": functools.partial(peer_speeds, model, prompt, generated, threads, False),
            "read": functools.partial(read_limit, model, threads),
        }
        best = best_speeds(contenders, passes)
        ours, theirs, limit = best["tenlay"], numpy.maximum(best["flash"], best["plain"]), best["read"][1]
        pairs = zip(ours, theirs, strict=True)
        cells = [cell for own, peer in pairs for cell in (f"{own:.4g}", f"{peer:.4g}", f"{own / peer:.2f}")]
        print_row(threads, *cells, f"{limit:.4g}", f"{ours[1] / limit:.0%}")


def print_caches(model: Path, prompt: numpy.ndarray, generated: int, passes: int) -> None:
    run = functools.partial(tenlay_speeds, model, prompt, generated, 1)
    best = best_speeds({name: functools.partial(run, *words) for name, words in {"f16": [], **CACHES}.items()}, passes)
    print_header(f"cache, with a prompt of {len(prompt)}", "prefill", "decode")
    for name, (prefill, decode) in best.items():
        print_row(name, f"{prefill:.4g}", f"{decode:.4g}")


def perplexity(logits: numpy.ndarray, ids: numpy.ndarray) -> float:
    return float(
        torch.nn.functional.cross_entropy(torch.from_numpy(logits[:-1]), torch.from_numpy(ids[1:]).long()).exp()
    )


def print_perplexities(files: dict[str, Path], ids: numpy.ndarray) -> None:
    print_header(f"perplexity over {len(ids)} tokens", "MB", "in tenlay", "in llama.cpp")
    for name, model in files.items():
        run_tenlay(model, ids, "--logits", logits := model.with_suffix(".logits.npy"))
        with contextlib.closing(llama.Model(model, 2, len(ids))) as peer:
            ours, theirs = perplexity(numpy.load(logits), ids), perplexity(peer.append(ids, len(ids)), ids)
        print_row(name, f"{model.stat().st_size / 1e6:.1f}", f"{ours:.2f}", f"{theirs:.2f}")


def files_of(name: str, folder: Path) -> dict[str, Path]:
    """It makes those that the folder lacks."""
    exact, theirs, ours = (folder / f"{Path(name).name}.{kind}.gguf" for kind in ("f16", "llama", "tenlay"))
    for path, kind in ((exact, gguf.GGMLQuantizationType.F16), (ours, gguf.GGMLQuantizationType.Q4_0)):
        if not path.exists():
            convert(name, path, kind)
    if not theirs.exists():
        llama.quantize(exact, theirs)
    return {"F16": exact, "Q4_0 by llama.cpp": theirs, "Q4_0 by tenlay": ours}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a name or a folder")
    parser.add_argument("--text", type=Path, nargs="+", default=[TEXT], help="up to 2048 tokens of each are scored")
    parser.add_argument("--prompt", type=int, default=256, help="how many tokens are timed in prefill")
    parser.add_argument("--generate", type=int, default=64, help="and in decode")
    parser.add_argument("--caches", type=int, metavar="PROMPT", help="also times each cache after so many tokens")
    parser.add_argument("--passes", type=int, default=10)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keeps the GGUF files there for the next run")
    given = parser.parse_args()
    if min(given.prompt, given.generate, given.passes, 1 if given.caches is None else given.caches) < 1:
        parser.error("each count must be at least 1")
    transformers.logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as folder:
        try:
            texts = [tokens_of(given.model, read_text(path))[0].int().numpy() for path in given.text]
            files = files_of(given.model, given.keep or Path(folder))
        except (OSError, RuntimeError, ValueError) as error:
            sys.exit(f"compare: {error}")
        print(f"{given.model}, in tokens a second on {cpu_name()}")
        print_speeds(files["Q4_0 by llama.cpp"], numpy.resize(texts[0], given.prompt), given.generate, given.passes)
        if given.caches:
            print_caches(files["Q4_0 by llama.cpp"], numpy.resize(texts[0], given.caches), given.generate, given.passes)
        for ids in texts:
            print_perplexities(files, ids)


if __name__ == "__main__":
    main()
