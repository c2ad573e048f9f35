"""Writes a Llama model of Transformers as a GGUF file with no tokenizer, in weights that tenlay quantizes."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import gguf
import numpy
import tenlay_ops
import torch
import transformers
from gguf import GGMLQuantizationType as Type
from torch.utils.dlpack import to_dlpack

GROUP = 32


def blocks_of(weights: torch.Tensor, importance: torch.Tensor | None = None) -> numpy.ndarray:
    """Those of Q4_0 if there is an importance, or else of Q8_0. Each is a scale in f16, and then its integers."""
    rows, length = weights.shape
    scales = torch.empty(rows, length // GROUP, dtype=torch.float16)
    if importance is None:
        values = torch.empty(rows, length, dtype=torch.int8)
        tenlay_ops.quantize_to_int8(*map(to_dlpack, (weights, values, scales)))
        values = values.view(torch.uint8).view(*scales.shape, -1)
    else:
        pairs = torch.empty(rows, length // 2, dtype=torch.uint8)
        tenlay_ops.quantize_to_int4(*map(to_dlpack, (weights, pairs, scales, importance)))
        nibbles = torch.stack([pairs & 15, pairs >> 4], -1).view(*scales.shape, -1)
        values = nibbles[..., : GROUP // 2] | nibbles[..., GROUP // 2 :] << 4
    return torch.cat([scales[..., None].view(torch.uint8), values], -1).flatten(1).numpy()


def importance_of(label: str, tensors: dict[str, torch.Tensor], config: Any) -> torch.Tensor:
    """The mean square of each of a layer's inputs, as if the values under each norm were independent and alike."""
    block, part, _ = label.rsplit(".", 2)

    def squares(name: str) -> torch.Tensor:
        return tensors[f"{block}.{name}.weight"].float().square()

    gains = squares("ffn_norm" if part.startswith("ffn") else "attn_norm")
    if part == "ffn_down":
        return (squares("ffn_gate") @ gains) * (squares("ffn_up") @ gains)
    if part == "attn_output":
        by_head = (squares("attn_v") @ gains).view(config.num_key_value_heads, -1)
        return by_head.repeat_interleave(config.num_attention_heads // config.num_key_value_heads, 0).flatten()
    return gains


def add_settings(file: gguf.GGUFWriter, config: Any) -> None:
    if config.model_type != "llama":
        raise ValueError(f"the architecture is {config.model_type}, not llama")
    rotary = config.rope_parameters
    if config.hidden_act != "silu" or rotary["rope_type"] not in ("default", "linear", "llama3"):
        raise ValueError(f"language_model cannot run {config.hidden_act} with {rotary['rope_type']} rotary embedding")
    file.add_block_count(config.num_hidden_layers)
    file.add_context_length(config.max_position_embeddings)
    file.add_embedding_length(config.hidden_size)
    file.add_feed_forward_length(config.intermediate_size)
    file.add_head_count(config.num_attention_heads)
    file.add_head_count_kv(config.num_key_value_heads)
    file.add_key_length(config.head_dim)
    file.add_value_length(config.head_dim)
    file.add_layer_norm_rms_eps(config.rms_norm_eps)
    file.add_rope_freq_base(rotary["rope_theta"])
    file.add_vocab_size(config.vocab_size)
    file.add_tokenizer_model("none")


def tensors_of(model: Any) -> dict[str, torch.Tensor]:
    """By GGUF's names. It turns neighbours where Transformers turns halves, so the rows of Q and K move."""
    config = model.config
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    tensors = {}
    for own_name, tensor in model.named_parameters():
        name = names.get_name(own_name, (".weight", ".bias"))
        is_turned = ".attn_q." in name or ".attn_k." in name
        tensors[name] = (
            tensor.unflatten(0, (-1, 2, config.head_dim // 2)).transpose(1, 2).flatten(0, 2) if is_turned else tensor
        )
    if config.rope_parameters["rope_type"] != "default":
        plain = config.rope_parameters["rope_theta"] ** -(torch.arange(0, config.head_dim, 2) / config.head_dim)
        tensors["rope_freqs.weight"] = plain / model.model.rotary_emb.inv_freq
    return tensors


def convert(name: str, path: Path, kind: Type) -> None:
    """Beside 4-bit layers, the embedding and the head keep 8 bits."""
    model = transformers.AutoModelForCausalLM.from_pretrained(name).requires_grad_(False)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        file = gguf.GGUFWriter(Path(folder) / "model", "llama")
        add_settings(file, model.config)
        tensors = tensors_of(model)
        for label, tensor in tensors.items():
            if tensor.dim() == 1 or kind == Type.F32 or tensor.shape[1] % GROUP != 0:
                file.add_tensor(label, tensor.float().numpy())
            elif kind == Type.F16:
                file.add_tensor(label, tensor.half().numpy())
            elif kind == Type.Q4_0 and label.startswith("blk."):
                file.add_tensor(label, blocks_of(tensor, importance_of(label, tensors, model.config)), raw_dtype=kind)
            else:
                file.add_tensor(label, blocks_of(tensor), raw_dtype=Type.Q8_0)
        file.write_header_to_file()
        file.write_kv_data_to_file()
        file.write_tensors_to_file()
        file.close()
        (Path(folder) / "model").replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a name on Hugging Face, or a folder")
    parser.add_argument("output", type=Path, help="the .gguf file")
    parser.add_argument("--type", choices=["Q4_0", "Q8_0", "F16", "F32"], default="Q4_0")
    given = parser.parse_args()
    if given.output.suffix != ".gguf":
        parser.error("the output's name must end in .gguf")
    try:
        convert(given.model, given.output, Type[given.type])
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(f"convert: {error}")


if __name__ == "__main__":
    main()
