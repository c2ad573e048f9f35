"""The peer: llama.cpp, through its C interface. As a program, it prints its speeds in prefill and in decode."""

import argparse
import ctypes
import time
from pathlib import Path

import llama_cpp as lib
import numpy

keep_quiet = lib.llama_log_callback(lambda *_: None)
lib.llama_log_set(keep_quiet, None)
lib.llama_backend_init()


def quantize(source: Path, path: Path) -> None:
    """To Q4_0. The embedding and the head get Q8_0, as they do by default where rows are no multiple of 256."""
    params = lib.llama_model_quantize_default_params()
    params.ftype = lib.LLAMA_FTYPE_MOSTLY_Q4_0
    params.output_tensor_type = params.token_embedding_type = lib.GGML_TYPE_Q8_0
    if lib.llama_model_quantize(bytes(source), bytes(path), ctypes.byref(params)) != 0:
        raise RuntimeError(f"llama.cpp cannot quantize {source}")


class Model:
    def __init__(self, path: Path, threads: int, tokens: int, flash_attention: bool = True) -> None:
        self.model = lib.llama_model_load_from_file(bytes(path), lib.llama_model_default_params())
        if not self.model:
            raise RuntimeError(f"llama.cpp cannot load {path}")
        params = lib.llama_context_default_params()
        params.n_ctx = params.n_batch = tokens
        params.n_threads = params.n_threads_batch = threads
        params.flash_attn_type = int(flash_attention)
        self.context = lib.llama_init_from_model(self.model, params)
        self.vocabulary = lib.llama_vocab_n_tokens(lib.llama_model_get_vocab(self.model))

    def close(self) -> None:
        lib.llama_free(self.context)
        lib.llama_model_free(self.model)

    def append(self, ids: numpy.ndarray, rows: int = 1) -> numpy.ndarray:
        """The logits of the last so many, which are valid until the next call."""
        batch = lib.llama_batch_get_one(numpy.ctypeslib.as_ctypes(ids), len(ids))
        wanted = (ctypes.c_int8 * len(ids))(*[0] * (len(ids) - rows), *[1] * rows)
        batch.logits = wanted
        if lib.llama_decode(self.context, batch) != 0:
            raise RuntimeError("llama.cpp cannot decode")
        return numpy.ctypeslib.as_array(lib.llama_get_logits(self.context), (rows, self.vocabulary))

    def speeds(self, prompt: numpy.ndarray, generated: int) -> tuple[float, float]:
        """Tokens a second, in prefill and in decode."""
        lib.llama_memory_clear(lib.llama_get_memory(self.context), False)
        start = time.perf_counter()
        logits = self.append(prompt)
        middle = time.perf_counter()
        for _ in range(generated):
            logits = self.append(logits.argmax(1).astype(numpy.int32))
        return len(prompt) / (middle - start), generated / (time.perf_counter() - middle)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("tokens", type=Path)
    for name in ("generated", "threads", "flash_attention"):
        parser.add_argument(name, type=int)
    given = parser.parse_args()
    prompt = numpy.load(given.tokens)
    model = Model(given.model, given.threads, len(prompt) + given.generated, given.flash_attention)
    model.speeds(prompt[:16], 2)  # It loads its pages and starts its threads untimed.
    print(*model.speeds(prompt, given.generated))


if __name__ == "__main__":
    main()
