"""Compiles a model with Vela."""

import math
import pathlib
import tempfile

from ai_edge_litert import schema_py_generated as schema
from ethosu.vela import vela

# Accelerator, system and memory mode: ExecuTorch's defaults.
NPUS = {
    "u55": ("ethos-u55-128", "Ethos_U55_High_End_Embedded", "Shared_Sram"),
    "u85": ("ethos-u85-256", "Ethos_U85_SYS_DRAM_Mid", "Sram_Only"),
}
WIDTHS = {schema.TensorType.INT8: 1, schema.TensorType.UINT8: 1, schema.TensorType.INT16: 2, schema.TensorType.INT32: 4}
OPERATOR_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if isinstance(code, int)}


def compiled(contents, suffix, npu):
    """Vela's output. It raises if there is none, or ends the process."""
    accelerator, system, memory = NPUS[npu]
    flags = [f"--accelerator-config={accelerator}", f"--system-config={system}", f"--memory-mode={memory}"]
    form, output = {".tosa": ("raw", "m_vela.npz"), ".tflite": ("tflite", "m_vela.tflite")}[suffix]
    with tempfile.TemporaryDirectory() as folder:
        source = pathlib.Path(folder, "m" + suffix)
        source.write_bytes(contents)
        vela.main([*flags, "--config=Arm/vela.ini", f"--output-format={form}", f"--output-dir={folder}", str(source)])
        return source.with_name(output).read_bytes()


def operators_in(contents):
    """The name of each operator of a .tflite file, and that of its first output. A partition is 'ethos-u'."""
    model = schema.ModelT.InitFromPackedBuf(contents)
    graph = model.subgraphs[0]
    return [(_name_of(model, node), graph.tensors[node.outputs[0]].name.decode()) for node in graph.operators or []]


def _name_of(model, node):
    code = model.operatorCodes[node.opcodeIndex]
    return (code.customCode or b"").decode() or OPERATOR_NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)]


def crossing_bytes(contents):
    """Of the tensors that a partition passes to another operator, or takes from one."""
    model = schema.ModelT.InitFromPackedBuf(contents)
    graph = model.subgraphs[0]
    on_npu = {index: _name_of(model, node) == "ethos-u" for node in graph.operators for index in node.outputs}
    read = [(index, _name_of(model, node) == "ethos-u") for node in graph.operators for index in node.inputs]
    crossing = [graph.tensors[i] for i in {i for i, by_npu in read if i in on_npu and (by_npu or on_npu[i])}]
    return sum(math.prod(tensor.shape) * WIDTHS[tensor.type] for tensor in crossing)
