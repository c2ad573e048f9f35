"""The language model's program and scripts, beside Transformers."""

import subprocess
import sys

import numpy
import pytest
import tokenizers
import torch
import transformers
from gguf import GGMLQuantizationType as Type

from examples.language_model.convert import convert
from examples.language_model.generate import PROGRAM

WORDS = [f"w{number}" for number in range(50)]
LONGER = {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 16}


def saved_model(folder, **settings):
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = transformers.LlamaConfig(
        vocab_size=len(WORDS), num_hidden_layers=2, initializer_range=0.1, **sizes, **settings
    )
    model = transformers.LlamaForCausalLM(config).requires_grad_(False)
    model.save_pretrained(folder)
    return model


@pytest.mark.parametrize(
    ("kind", "error", "settings"),
    [
        (Type.F32, 1e-5, {}),
        (Type.F32, 1e-5, {"tie_word_embeddings": True}),
        (Type.F32, 1e-5, {"rope_parameters": {"rope_type": "llama3", "rope_theta": 500.0, **LONGER}}),
        (Type.Q8_0, 0.03, {}),
        (Type.Q4_0, 0.3, {}),
    ],
)
def test_a_converted_model_gives_the_logits_of_transformers(tmp_path, kind, error, settings):
    model = saved_model(tmp_path, **settings)
    convert(str(tmp_path), tmp_path / "model.gguf", kind)
    ids = torch.randint(len(WORDS), (40,))
    numpy.save(tmp_path / "ids.npy", ids.int().numpy())
    subprocess.run([PROGRAM, "model.gguf", "--tokens", "ids.npy", "--logits", "out.npy"], cwd=tmp_path, check=True)
    wanted = model(ids[None]).logits[0].numpy()
    assert numpy.linalg.norm(numpy.load(tmp_path / "out.npy") - wanted) < error * numpy.linalg.norm(wanted)


def test_the_script_streams_the_greedy_words(tmp_path):
    model = saved_model(tmp_path)
    convert(str(tmp_path), tmp_path / "model.gguf", Type.F32)
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: i for i, word in enumerate(WORDS)}, "w0"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    ids = [3, 7, 11]
    for _ in range(6):
        ids.append(int(model(torch.tensor([ids])).logits[0, -1].argmax()))
    script = [sys.executable, "-m", "examples.language_model.generate", "model.gguf", "tokenizer.json"]
    text = subprocess.check_output([*script, "w3 w7 w11", "--generate", "6"], cwd=tmp_path, text=True)
    assert text.split() == [WORDS[number] for number in ids[3:]]
