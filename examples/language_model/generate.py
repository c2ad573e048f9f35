"""Continues a prompt with the program language_model, and prints the text as it comes."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

PROGRAM = Path(os.environ.get("TENLAY_MODULES", Path(__file__).parents[2] / "build/demo/bin")) / "language_model"


def continuation(command: list[str], tokenizer: Tokenizer, prompt: str) -> Iterator[str]:
    """It ends early at a special token, such as the end of a text."""
    ids = tokenizer.encode(prompt).ids
    endings = {number for number, token in tokenizer.get_added_tokens_decoder().items() if token.special}
    stream = DecodeStream(ids)
    with tempfile.TemporaryDirectory() as folder:
        numpy.save(tokens := Path(folder) / "prompt.npy", numpy.array(ids, numpy.int32))
        with subprocess.Popen([*command, "--tokens", tokens], stdout=subprocess.PIPE) as program:
            for number in map(int, program.stdout or ()):
                if number in endings:
                    program.terminate()
                    return
                yield stream.step(tokenizer, number) or ""
        if program.returncode != 0:
            sys.exit(program.returncode)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the program.")
    parser.add_argument("model", type=Path, help="a .gguf file")
    parser.add_argument("tokenizer", help="a tokenizer.json, or the name of a model on Hugging Face")
    parser.add_argument("prompt")
    parser.add_argument("--generate", default="100", metavar="N", help="the most tokens (%(default)s)")
    parser.add_argument("--program", default=str(PROGRAM))
    given, others = parser.parse_known_args()
    try:
        load = Tokenizer.from_file if given.tokenizer.endswith(".json") else Tokenizer.from_pretrained
        command = [given.program, str(given.model.absolute()), "--generate", given.generate, *others]
        for text in continuation(command, load(given.tokenizer), given.prompt):
            print(text, end="", flush=True)
    except Exception as error:  # That is all that tokenizers raises.
        sys.exit(f"generate: {error}")
    print()


if __name__ == "__main__":
    main()
