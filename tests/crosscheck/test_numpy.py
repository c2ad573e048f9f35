import io

import bridge
import numpy
import pytest

CODES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


def arrays(code):
    whole = (numpy.arange(120) * (1 + 2j if code[0] == "c" else 1)).astype(code).reshape(2, 3, 4, 5)
    awkward = [whole.transpose(0, 2, 3, 1), whole[:, ::-1, 1:], whole[:, :0], whole[:1, :1, 0, :1]]
    return [whole, whole.T, whole.ravel(), whole[1, 1, 1, 1, ...], whole.reshape((1,) * 14 + (10, 12)), *awkward]


def read(path):
    return numpy.from_dlpack(bridge.call("read_npy", bytes(path), returns_tensor=True))


@pytest.mark.parametrize("code", CODES)
@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_reads_what_numpy_writes(tmp_path, code, byte_order, version):
    for array in arrays(code):
        with open(tmp_path / "a.npy", "wb") as file:
            numpy.lib.format.write_array(file, array.astype(byte_order + code), version)
        numpy.testing.assert_array_equal(read(tmp_path / "a.npy"), array, strict=True)


@pytest.mark.parametrize("code", CODES)
def test_writes_the_bytes_that_numpy_writes(tmp_path, code):
    for array in arrays(code):
        expected = io.BytesIO()
        numpy.save(expected, array)
        bridge.call("write_npy", bytes(tmp_path / "a.npy"), array)
        assert (tmp_path / "a.npy").read_bytes() == expected.getvalue()


@pytest.mark.parametrize(
    ("array", "cause"),
    [(numpy.array([{}]), "objects"), (numpy.array(["a"]), "text"), (numpy.zeros(2, "i4,f4"), "structured")],
)
def test_names_what_it_cannot_read(tmp_path, array, cause):
    numpy.save(tmp_path / "a.npy", array)
    with pytest.raises(bridge.RefusedError, match=cause):
        read(tmp_path / "a.npy")


def test_a_read_only_array_is_read_but_never_written():
    frozen = numpy.arange(4.0)
    frozen.flags.writeable = False
    copy = numpy.zeros(4, "f4")
    bridge.call("convert", frozen, copy)
    assert copy.tolist() == [0, 1, 2, 3]
    with pytest.raises(bridge.RefusedError, match="read-only"):
        bridge.call("convert", copy, frozen)
