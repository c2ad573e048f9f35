"""What the exporter does to the files around it."""

import os
import resource
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pytest
import torch
from tenlay.export import command

HEADER = "tenlay network 1\n"
MODEL = """import torch, sizes
net = torch.nn.Linear(sizes.FEATURES, 100)
net.load_state_dict(torch.load("trained.pt"))
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("model.py").write_text(MODEL)
    Path("sizes.py").write_text("FEATURES = 100\n")
    torch.save(torch.nn.Linear(100, 100).state_dict(), "trained.pt")
    numpy.save("samples.npy", numpy.ones((2, 100)))
    yield
    sys.modules.pop("sizes", None)


def export(network, weights="weights"):
    options = ["--input", "1,100", "--weights", weights, "--calibrate", "samples.npy"]
    command.main(["model.py:net", network, *options], "tenlay export")


def check_refused(message, *arguments):
    def everything():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before = everything()
    with pytest.raises(SystemExit, match=message):
        export(*arguments)
    assert everything() == before


@pytest.mark.parametrize("name", ["model.py", "sizes.py", "trained.pt", "samples.npy"])
def test_no_input_is_overwritten(name):
    os.symlink(name, "soft")
    os.link(name, "hard")
    os.mkdir("linked")
    os.symlink(f"../{name}", "linked/linear.bias.npy")
    for outputs in ([name], ["soft"], ["hard"], ["net.txt", "linked"]):
        check_refused(f"would overwrite the input .*{name}", *outputs)


def test_no_output_overwrites_another():
    check_refused("are one file", "weights/linear.bias.npy")


def test_standard_output_appends_to_a_log():
    Path("log").write_text("earlier\n")
    saved = os.dup(1)
    with open("log", "a") as log:
        os.dup2(log.fileno(), 1)
    try:
        export("/dev/stdout")
    finally:
        os.dup2(saved, 1)
        os.close(saved)
    assert Path("log").read_text().startswith("earlier\n" + HEADER)


def test_a_pipe_stays_a_pipe():
    os.mkfifo("pipe")
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(Path("pipe").read_text)
        export("pipe")
    assert received.result().startswith(HEADER) and Path("pipe").is_fifo()


def test_links_lead_to_what_is_written_even_if_they_dangle():
    os.symlink("net.txt", "link")
    os.symlink("real", "folder")
    export("link", "folder")
    Path("net.txt").write_text("old")
    os.chmod("net.txt", 0o640)
    export("link", "folder")
    assert Path("link").is_symlink() and Path("folder").is_symlink() and Path("real/linear.bias.npy").exists()
    assert Path("net.txt").read_text().startswith(HEADER) and os.stat("net.txt").st_mode & 0o777 == 0o640


def test_the_longest_name_is_written():
    name = "n" * os.pathconf(".", "PC_NAME_MAX")
    export(name)
    assert Path(name).read_text().startswith(HEADER)


def test_a_failed_write_changes_nothing():
    check_refused("cannot write /dev/full: No space left", "/dev/full", "new/weights")
    check_refused("cannot write absent/net.txt: No such file", "absent/net.txt")
    export("net.txt")
    check_refused("cannot write weights: Is a directory", "weights")
    torch.save(torch.nn.Linear(100, 100).state_dict(), "trained.pt")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        check_refused("cannot write weights/linear.weights.npy: File too large", "net.txt")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
