"""Runs every linear layer of a causal language model through tenlay, beside PyTorch's own fp32 and bf16."""

import argparse
import copy
import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import tenlay_ops
import torch
import transformers
from torch import nn
from torch.utils.dlpack import to_dlpack
from transformers.pytorch_utils import Conv1D

from examples.support.stopwatch import cpu_name, median_seconds
from examples.support.tables import print_header, print_row

GROUP = 32
TEXT = Path(__file__).with_name("paragraphs.txt")


class Linear(nn.Module):
    """Stands in for nn.Linear. The result has the input's dtype."""

    def __init__(self, weights: torch.Tensor, bias: torch.Tensor | None, four_bits: bool) -> None:
        super().__init__()
        self.outputs = weights.shape[0]
        lent_bias = None if bias is None else to_dlpack(bias.float())
        if four_bits:
            self.layer = tenlay_ops.Linear8da4w.quantize(to_dlpack(weights.float()), lent_bias, GROUP)
        else:
            self.layer = tenlay_ops.LinearBf16.create(to_dlpack(weights.bfloat16()), lent_bias)
        self.needs_bf16 = not four_bits

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y = x.new_empty(*x.shape[:-1], self.outputs)
        self.layer.run(to_dlpack(x.bfloat16() if self.needs_bf16 else x), to_dlpack(y), torch.get_num_threads())
        return y


def with_tenlay(model: nn.Module, four_bits: bool) -> nn.Module:
    """A copy whose linear layers are tenlay's. Those whose rows are not whole groups stay in bf16."""
    model = copy.deepcopy(model)
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear | Conv1D):
                weights = child.weight.T if isinstance(child, Conv1D) else child.weight
                setattr(parent, name, Linear(weights, child.bias, four_bits and weights.shape[1] % GROUP == 0))
    return model


def variants_of(name: str) -> dict[str, nn.Module]:
    """The first is the reference. Under tenlay, what lies between the linear layers stays in fp32."""

    def load(dtype: torch.dtype) -> nn.Module:
        return transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype).eval().requires_grad_(False)

    fp32 = load(torch.float32)
    return {
        "PyTorch fp32": fp32,
        "PyTorch bf16": load(torch.bfloat16),
        "tenlay bf16": with_tenlay(fp32, four_bits=False),
        "tenlay 8da4w": with_tenlay(fp32, four_bits=True),
    }


@dataclass(frozen=True)
class Quality:
    finite: bool
    agreement: float  # The share of positions whose top token is the reference's.
    perplexity: float


@torch.inference_mode()
def qualities_of(models: dict[str, nn.Module], tokens: torch.Tensor) -> dict[str, Quality]:
    qualities, expected = {}, None
    for name, model in models.items():
        logits = model(tokens).logits[0].float()
        expected = logits.argmax(1) if expected is None else expected
        loss = nn.functional.cross_entropy(logits[:-1], tokens[0, 1:])
        agreement = (logits.argmax(1) == expected).float().mean()
        qualities[name] = Quality(bool(logits.isfinite().all()), float(agreement), float(loss.exp()))
    return qualities


def decoder(model: nn.Module, prompt: torch.Tensor) -> Callable[[], None]:
    """Each call decodes the same one token after the prompt."""
    cache = model(prompt[:, :-1]).cache

    def decode() -> None:
        model(prompt[:, -1:], cache=cache)
        cache.crop(-1)

    return decode


@torch.inference_mode()
def speeds_of(models: dict[str, nn.Module], prompt: torch.Tensor, passes: int) -> dict[str, tuple[float, float]]:
    """Tokens a second, in prefill and in decode."""
    prefills = {name: functools.partial(model, prompt, logits_to_keep=1) for name, model in models.items()}
    prefill = median_seconds(prefills, passes)
    decode = median_seconds({name: decoder(model, prompt) for name, model in models.items()}, 2 * passes)
    return {name: (prompt.numel() / prefill[name], 1 / decode[name]) for name in models}


def tokens_of(name: str, text: str) -> torch.Tensor:
    limit = min(getattr(transformers.AutoConfig.from_pretrained(name), "max_position_embeddings", 2048), 2048)
    tokens = transformers.AutoTokenizer.from_pretrained(name)(text, return_tensors="pt").input_ids[:, :limit]
    if tokens.numel() < 2:
        raise ValueError("the text has fewer than two tokens")
    return tokens


def read_text(path: Path) -> str:
    text = charset_normalizer.from_path(path).best()
    if text is None:
        raise ValueError(f"{path}: this is not a text file")
    return "\n".join(line.rstrip() for line in str(text).splitlines()).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a name or a folder")
    parser.add_argument("--text", type=Path, default=TEXT, help="up to 2048 of its tokens are scored")
    parser.add_argument("--prompt", type=int, default=128, help="how many of them are timed")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--passes", type=int, default=5)
    arguments = parser.parse_args()
    if min(arguments.threads, arguments.passes, arguments.prompt - 1) < 1:
        parser.error("--threads and --passes must be at least 1, and --prompt at least 2")
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(arguments.threads)
    try:
        tokens = tokens_of(arguments.model, read_text(arguments.text))
        models = variants_of(arguments.model)
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(f"language_model: {error}")

    qualities = qualities_of(models, tokens)
    speeds = speeds_of(models, tokens[:, : arguments.prompt], arguments.passes)
    print(f"{arguments.model}: {tokens.numel()} tokens. Tokens/s on {arguments.threads} thread(s) of {cpu_name()}")
    phases = ("prefill", "decode")
    print_header(
        "", "finite", "top token as fp32", "perplexity", *phases, *(f"{each} vs bf16" for each in phases), texts=2
    )
    for name, quality in qualities.items():
        scores = ("yes" if quality.finite else "no", f"{quality.agreement:.1%}", f"{quality.perplexity:.2f}")
        ratios = (f"{own / peer:.2f}" for own, peer in zip(speeds[name], speeds["PyTorch bf16"], strict=True))
        print_row(name, *scores, f"{speeds[name][0]:.0f}", f"{speeds[name][1]:.1f}", *ratios)


if __name__ == "__main__":
    main()
