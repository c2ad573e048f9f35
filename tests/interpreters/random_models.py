"""Builds .tflite models of random values, and runs them in each interpreter."""

import os
import subprocess

import numpy
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from tflite_micro.python.tflite_micro import runtime

from support.tflite_writer import TfliteWriter


class Model(TfliteWriter):
    """LiteRT works out the sizes of results."""

    def __init__(self, seed, dtype):
        super().__init__()
        self.random = numpy.random.default_rng(seed)
        self.dtype = dtype
        self.inputs = []

    def between(self, low, high, count=None):
        return self.random.integers(low, high + 1, count).tolist()

    def flag(self):
        return self.between(0, 1) == 1

    def sizes(self, rank=None):
        sizes = self.between(1, 6, rank or self.between(1, 4))
        sizes[self.between(0, len(sizes) - 1)] = self.between(1, 70)
        return sizes

    def values(self, sizes, least=0):
        if self.dtype == "float32":
            return self.random.normal(size=sizes).astype(self.dtype)
        low = numpy.iinfo(self.dtype).min
        return self.random.integers(low + least, low + 256, sizes).astype(self.dtype)

    def scheme(self, low=0.01, high=0.2):
        return float(numpy.exp(self.random.uniform(numpy.log(low), numpy.log(high)))), int(self.values(()))

    def fixed(self, scale, zero_point):
        """From an int8 zero point."""
        return scale, zero_point + (128 if self.dtype == "uint8" else 0)

    def tensor(self, sizes, scheme, dtype="int8", axis=0):
        return super().tensor(sizes, None if dtype == "float32" else scheme, dtype, axis)

    def scheme_of(self, tensor):
        given = self.graph.tensors[tensor].quantization
        return given and (given.scale[0], given.zeroPoint[0])

    def input(self, sizes, scheme=None, values=None):
        self.inputs.append(self.values(sizes) if values is None else values)
        is_real = self.inputs[-1].dtype == numpy.float32
        self.graph.inputs.append(
            self.tensor(sizes, None if is_real else scheme or self.scheme(), self.inputs[-1].dtype.name)
        )
        return self.graph.inputs[-1]

    def random_constant(self, sizes, scheme=None):
        scheme = scheme or self.scheme()
        return self.constant(self.values(sizes), scheme)

    def add(self, name, inputs, scheme, options="", dtype=None, outputs=1, **settings):
        results = [self.tensor([], scheme, dtype or self.dtype) for _ in range(outputs)]
        return self.operator(name, inputs, results, options, **settings)

    def in_litert(self):
        """It also sets the sizes of results."""
        interpreter = Interpreter(
            model_content=self.contents(),
            experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
            experimental_preserve_all_tensors=True,
        )
        interpreter.allocate_tensors()
        for tensor, values in zip(self.graph.inputs, self.inputs, strict=True):
            interpreter.set_tensor(tensor, values)
        interpreter.invoke()
        for node in self.graph.operators:
            for tensor in node.outputs:
                self.graph.tensors[tensor].shape = list(interpreter.get_tensor(tensor).shape)
        return [interpreter.get_tensor(tensor) for tensor in self.graph.outputs]

    def in_micro(self):
        interpreter = runtime.Interpreter.from_bytes(self.contents(), arena_size=1 << 23)
        for index, values in enumerate(self.inputs):
            interpreter.set_input(values, index)
        interpreter.invoke()
        return [interpreter.get_output(index) for index in range(len(self.graph.outputs))]

    def in_tenlay(self, folder, *options):
        (folder / "model.tflite").write_bytes(self.contents())
        (folder / "in").mkdir()
        for index, values in enumerate(self.inputs):
            numpy.save(folder / "in" / f"{index}.npy", values)
        command = [os.environ["TENLAY_PROGRAMS"] + "/layout_lab", "model.tflite", "--inputs", "in", "--outputs", "out"]
        done = subprocess.run([*command, "--runs", "1", *options], cwd=folder, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr + done.stdout
        return [numpy.load(folder / "out" / f"{index}.npy") for index in range(len(self.graph.outputs))]
