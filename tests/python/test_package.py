"""The installed package, in an environment that has NumPy and no more."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pytest
import tenlay

CLONE = Path(__file__).parents[2]
MODELS = CLONE.parent / "shared" / "vectors" / "models"
NETWORK = """tenlay network 1
input image sizes=2,3,9,7
conv mixed image channels=4 kernel=1 activation=relu
arg_max best mixed axis=1
output mixed
output best
"""
random = numpy.random.default_rng(24)
WEIGHTS = random.standard_normal((4, 3, 1, 1), numpy.float32)
IMAGE = random.standard_normal((2, 3, 9, 7), numpy.float32)
MIXED = numpy.einsum("oi,nihw->nohw", WEIGHTS[:, :, 0, 0], IMAGE).clip(0)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("net.txt").write_text(NETWORK)
    Path("weights").mkdir()
    numpy.save("weights/mixed.weights.npy", WEIGHTS)
    numpy.save("weights/image.npy", IMAGE)


def command(*arguments, status=0):
    ran = subprocess.run(["tenlay", *arguments], capture_output=True, text=True, errors="replace")
    assert ran.returncode == status, ran.stderr
    return ran.stdout + ran.stderr


def test_it_stands_alone():
    assert Path(tenlay.__file__).is_relative_to(sys.prefix) and importlib.util.find_spec("torch") is None
    [module] = Path(tenlay.__file__).parent.glob("_core*.so")
    assert os.fsencode(CLONE) not in module.read_bytes()
    assert "tenlay[torch]" in command("export", "--help", status=1)
    assert command("--version") == f"tenlay {tenlay.__version__}\n"


def test_the_lab_runs_a_model_and_writes_its_page():
    report = command("lab", "net.txt", "--weights=weights", "--outputs", "out", "--html", "page.html", "--runs", "3")
    assert all(strategy in report for strategy in ("legacy", "explicit", "nhwc_io", "fused", "streamed"))
    numpy.testing.assert_allclose(numpy.load("out/0.npy"), MIXED, atol=1e-5)
    assert "<svg" in Path("page.html").read_text()
    assert len(command("lab", "--threads", "2", "--csv", "ds_cnn", "--runs=1").splitlines()) == 6


def test_the_lab_builds_firmware_from_its_own_files():
    Path("net.txt").write_text(
        "tenlay network 1\ninput x sizes=1,3,8,8 dtype=i8\nconv y x channels=4 kernel=3\noutput y"
    )
    table = command(
        "lab", "net.txt", "--core", "m55", "--ram", "64K", "--flash", "1 MiB", "--outputs", "board", "--csv"
    )
    assert "instructions" in table and table.count(",yes") == 5
    command("lab", "net.txt", "--outputs", "here", "--runs", "1")
    assert Path("board/0.npy").read_bytes() == Path("here/0.npy").read_bytes()


def test_the_other_programs():
    command("embed", "keywords.hpp", "ds_cnn", "--core", "m4", "--ram", "30K")
    assert "struct keywords_model" in Path("keywords.hpp").read_text()
    assert "needs rewriting for vela.u55" in command("check", "permute", "input=2,16,300,300", "axes=2,0,1,3")
    assert command("inspect", "net.txt", status=1).startswith("tenlay inspect: net.txt: ")
    assert "no such file" in command("bundle", "a.pte", "a.bpte", "--input", "-inf", "-1e5", "--case", status=1)
    for name in ("lab", "embed", "check", "inspect", "bundle"):
        assert command(name, "--help").startswith(f"usage: tenlay {name} ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage: tenlay"),
        (["labs"], "invalid choice: 'labs'"),
        (["lab"], "tenlay lab: the following arguments are required: NETWORK"),
        (["lab", "one_conv", "ds_cnn"], "unexpected argument 'ds_cnn'"),
        (["lab", "one_conv", "--cs"], "unexpected argument '--cs'"),
        (["lab", "one_conv", "--html", "--csv"], "--html: expected one argument"),
        (["lab", "one_conv", "--threads", "-1"], "--threads: must be from 1 to 256"),
        (["lab", "one_conv", "--core", "m4", "--ram", "-5"], "'-5' is no size"),
        (["lab", os.fsdecode(b"caf\xe9")], "caf\ufffd: no such file"),
    ],
)
def test_a_mistake_is_named_and_exits_with_1(arguments, message):
    assert message in command(*arguments, status=1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_network_file_in_any_encoding(encoding):
    text = ("\ufeff" if encoding == "utf-16-be" else "") + NETWORK.replace("\n", " # \u00e9\r\n")
    Path("net.txt").write_bytes(text.encode(encoding))
    numpy.testing.assert_allclose(tenlay.load("net.txt", "weights")(IMAGE)[0], MIXED, atol=1e-5)
    if encoding != "utf-8-sig":
        Path("net.txt").write_bytes(text.encode(encoding)[:-1])
        assert "net.txt: its UTF-16 is damaged" in command("lab", "net.txt", status=1)


@pytest.mark.parametrize("route", ["the path", "tenlay_DIR"])
def test_find_package_gives_the_same_headers(route):
    shutil.copytree(CLONE / "tests" / "build" / "consumer", "project")
    given = [f"-Dtenlay_DIR={command('--cmake-dir').strip()}"] if route == "tenlay_DIR" else []
    options = ["-DROUTE=find_package", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *given]
    subprocess.run(["cmake", "-S", "project", "-B", "user", *options], check=True)
    line = json.loads(Path("user/compile_commands.json").read_text())[0]["command"]
    assert Path(tenlay.get_include()) in [Path(folder).resolve() for folder in re.findall(r"-isystem (\S+)", line)]
    subprocess.run(["diff", "-r", CLONE / "include", tenlay.get_include()], check=True)


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


LAYOUTS = {
    "contiguous": lambda x: x,
    "channels-last": lambda x: x.transpose(0, 2, 3, 1).copy().transpose(0, 3, 1, 2),
    "Fortran": numpy.asfortranarray,
    "reversed": lambda x: x[:, ::-1, :, ::-1].copy()[:, ::-1, :, ::-1],
    "with gaps": lambda x: x.repeat(2, 3)[..., ::2],
    "read-only": read_only,
    "DLPack": lambda x: OnlyDlpack(numpy.asfortranarray(x)),
}


@pytest.mark.parametrize("threads", [1, 2])
def test_a_model_takes_any_layout(threads):
    model = tenlay.load(Path("net.txt"), Path("weights"), threads=threads)
    results = [model(lay_out(IMAGE.copy())) for lay_out in LAYOUTS.values()]
    del model
    for mixed, best in results:
        numpy.testing.assert_allclose(mixed, MIXED, atol=1e-5)
        assert (best.dtype, best.tolist()) == (numpy.int64, MIXED.argmax(1).tolist())


def test_an_input_is_not_copied():
    Path("net.txt").write_text("tenlay network 1\ninput x sizes=400,1000,1000\nmax y x axes=1,2\noutput y")
    script = (
        "import numpy, resource, tenlay; model = tenlay.load('net.txt');"
        "x = numpy.broadcast_to(numpy.arange(1000, dtype='f'), (400, 1000, 1000));"
        "print(model(x).min(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    largest, kilobytes = subprocess.check_output([sys.executable, "-c", script]).split()
    assert float(largest) == 999 and int(kilobytes) < 400_000  # The input stands for 1.6 GB.


def test_a_call_lets_other_threads_run():
    model, inside = tenlay.load("resnet18"), threading.Event()
    image = numpy.zeros((1, 3, 224, 224), numpy.float32)
    model(image)
    interval = sys.getswitchinterval()
    seen: list[bool] = []

    def look():
        while not seen:
            time.sleep(0.001)
            if inside.is_set():
                seen.append(True)

    # With so long an interval, the other thread runs only while this one lets go of the GIL.
    sys.setswitchinterval(1000)
    try:
        other = threading.Thread(target=look)
        other.start()
        inside.set()
        ran_meanwhile = any(model(image) is not None and seen for _ in range(100))
        other.join()
    finally:
        sys.setswitchinterval(interval)
    assert ran_meanwhile


def test_threads_share_a_model():
    model = tenlay.load("ds_cnn")
    inputs = list(random.standard_normal((200, *model.inputs[0]["shape"]), numpy.float32))
    with ThreadPoolExecutor(4) as pool:
        numpy.testing.assert_array_equal(list(pool.map(model, inputs)), list(map(model, inputs)))


def test_what_it_knows_is_plain_data():
    model = tenlay.load("mobilenet_v2")
    plan, times, verdicts = model.plan("explicit"), model.times(runs=1), model.verdicts("ethos-u55")
    json.dumps([plan, times, verdicts, model.inputs, model.outputs])
    header, *rows = (line.split(",") for line in command("lab", "mobilenet_v2", "--csv", "--runs=1").splitlines())
    row = dict(zip(header, rows[1], strict=True))
    assert all(str(plan[name]) == row[name] for name in ("strategy", "arena_bytes", "transposes", "bytes_moved"))
    assert [step["name"] for step in times] == [step["name"] for step in model.plan()["steps"]]
    convolutions = [step for step in times if step["operator"] == "conv"]
    assert len(convolutions) == 52 and all(step["microseconds"] > 0 and step["kernel"] for step in convolutions)
    assert [each["outcome"] for each in verdicts if each["operator"] == "conv"] == ["accepted"] * 52
    assert verdicts[0]["partition"] is None and verdicts[0]["rule"] in verdicts[0]["message"]
    assert model.inputs == [
        {"name": "image", "shape": (1, 3, 224, 224), "dtype": "float32", "scale": 1, "zero_point": 0}
    ]


def test_a_failure_is_an_exception_with_its_cause():
    model = tenlay.load("net.txt", "weights")
    for attempt, message in (
        (lambda: tenlay.load("none.tflite"), "none.tflite: no such file"),
        (lambda: tenlay.load("net.txt", "."), "has no file mixed.weights.npy"),
        (lambda: tenlay.load("net.txt", threads=0), "threads: must be from 1"),
        (lambda: model(IMAGE.astype(float)), "wrong dtype (expected f32, got f64)"),
        (lambda: model(IMAGE[:1]), "wrong size (axis 0, expected 2, got 1)"),
        (lambda: model(IMAGE, IMAGE), "inputs: wrong count (expected 1, got 2)"),
        (lambda: model.plan("fast"), "'fast' is not one of: legacy"),  # type: ignore[arg-type]
        (lambda: model.verdicts("tpu"), "unknown target 'tpu'"),
    ):
        with pytest.raises(tenlay.Error, match=re.escape(message)):
            attempt()
    for other in ([1.0], IMAGE.astype(">f4"), None):
        with pytest.raises(TypeError, match="must be a NumPy array"):
            model(other)
    with pytest.warns(UserWarning, match="net.txt has random weights"):
        tenlay.load("net.txt")


def test_the_stubs_match_the_module():
    checker = [sys.executable, "-m", "mypy.stubtest", "tenlay._core", "--concise", "--ignore-disjoint-bases"]
    found = subprocess.run(checker, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    # nanobind has types of its own for classes and functions.
    assert {line.split(" ", 1)[1] for line in found} == {"is inconsistent, metaclass differs", "is not a function"}


@pytest.mark.skipif(not MODELS.exists(), reason="needs the outside test data")
def test_published_models_give_their_expected_outputs():
    for folder in sorted(MODELS.iterdir()):
        inputs, expected = (
            [numpy.load(path) for path in sorted(folder.glob(f"0/{side}/*.npy"))] for side in ("inputs", "expected")
        )
        found = tenlay.load(folder / "model.tflite")(*map(numpy.asfortranarray, inputs))
        tolerance = 1e-4 if folder.name.endswith("_f32") else 0
        for ours, theirs in zip(found if len(expected) > 1 else [found], expected, strict=True):
            assert ours.dtype == theirs.dtype
            numpy.testing.assert_allclose(ours.astype(float), theirs, rtol=0, atol=tolerance, err_msg=folder.name)


def test_the_code_in_the_manual():
    [block] = re.findall(r"```python\n(.*?)```", (CLONE / "docs" / "python.md").read_text(), re.DOTALL)
    assert subprocess.check_output([sys.executable, "-c", block], text=True).startswith("(1, 1000) ")
