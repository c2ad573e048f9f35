"""Builds .tflite files, for the benchmarks and the tests that give one to another runtime."""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy
from ai_edge_litert import schema_py_generated as schema


class TfliteWriter:
    """Tensors go by their indices. A scheme is a scale and a zero point, or lists of them along `axis`."""

    def __init__(self) -> None:
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.file = schema.ModelT(version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()])

    def tensor(self, sizes: Sequence[int], scheme: Any, dtype: str = "int8", axis: int = 0) -> int:
        made = schema.TensorT(list(sizes), getattr(schema.TensorType, dtype.upper()), 0, f"t{len(self.graph.tensors)}")
        if scheme:
            scales, zero_points = (each.tolist() for each in numpy.broadcast_arrays(*map(numpy.atleast_1d, scheme)))
            made.quantization = schema.QuantizationParametersT(
                scale=scales, zeroPoint=zero_points, quantizedDimension=axis
            )
        self.graph.tensors.append(made)
        return len(self.graph.tensors) - 1

    def constant(self, values: numpy.ndarray, scheme: Any = None, axis: int = 0) -> int:
        made = self.tensor(values.shape, scheme, values.dtype.name, axis)
        self.graph.tensors[made].buffer = len(self.file.buffers)
        self.file.buffers.append(schema.BufferT(data=numpy.frombuffer(values.tobytes(), numpy.uint8)))
        return made

    def numbers(self, numbers: Any) -> int:
        return self.constant(numpy.array(numbers, numpy.int32))

    def operator(self, name: str, inputs: list[int], outputs: list[int], options: str = "", **settings: Any) -> int:
        """Its first output. The last operator's outputs are the model's."""
        code = getattr(schema.BuiltinOperator, name)
        self.file.operatorCodes.append(schema.OperatorCodeT(deprecatedBuiltinCode=min(code, 127), builtinCode=code))
        node = schema.OperatorT(len(self.graph.operators), inputs, outputs)
        if options:
            node.builtinOptionsType = getattr(schema.BuiltinOptions, options + "Options")
            node.builtinOptions = getattr(schema, options + "OptionsT")(**settings)
        self.graph.operators.append(node)
        self.graph.outputs = outputs
        return outputs[0]

    def contents(self) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(self.file.Pack(builder), b"TFL3")
        return bytes(builder.Output())
