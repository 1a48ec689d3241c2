import io
import os
import pathlib
import resource
import signal
import subprocess

import numpy as np
import pytest

SCALE = "run scale.comp --groups 2 --set factor=2"
COPY = f"{SCALE} --bind 0=x.bin --bind 1.2=zeros:16"  # anything bound to slot 9 passes through
DOUBLED = np.float32([2, 4, 6, 8]).tobytes()


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def test_npy_in_and_out(weft):
    x = np.arange(6, dtype="f4").reshape(2, 3)
    weft.write("x.NPY", npy(x))
    weft(f"{SCALE} --bind 0=x.NPY --bind 1.2=zeros:f32:3,2 --save 1.2=y.npy --save 0=x.raw")
    np.testing.assert_array_equal(np.load("y.npy"), 2 * x.reshape(3, 2), strict=True)
    assert pathlib.Path("x.raw").read_bytes() == x.tobytes()


def test_npy_keeps_type_and_shape(weft):
    cube = np.arange(24).reshape(2, 3, 4)
    arrays = [cube.astype(dtype) for dtype in ("i1", "u2", "f2", "i8", "f8", "c8", "?")]
    arrays += [cube.astype("i2").T, np.array(7, "u4"), np.zeros((0, 3), "f4")]
    arrays += [np.array([((1, 2, 3), 4)] * 2, [("shape", "f4", 3), ("mass", "u4")])]
    line = COPY
    for i, array in enumerate(arrays):
        weft.write(f"{i}.npy", npy(array, (1 + i % 3, 0)))
        line += f" --bind 9.{i}={i}.npy --save 9.{i}={i}.npy --save 9.{i}={i}.raw"
    weft(line)
    for i, array in enumerate(arrays):
        np.testing.assert_array_equal(np.load(f"{i}.npy"), array, strict=True)
        assert pathlib.Path(f"{i}.raw").read_bytes() == array.tobytes(order="C")


def test_raw_bytes_saved_as_npy(weft):
    weft(f"{COPY} --save 1.2=y.npy")
    np.testing.assert_array_equal(np.load("y.npy"), np.frombuffer(DOUBLED, "u1"), strict=True)


def test_numpys_default_width_draws_a_warning(weft):
    np.save("x.npy", np.ones(4))
    assert "x.npy holds f64" in weft(f"{SCALE} --bind 0=x.npy --bind 1.2=zeros:16").stderr


def test_a_piped_npy_loses_its_header(weft):
    line = f"{SCALE} --bind 0=/dev/stdin --bind 1.2=zeros:16 --save 1.2=-"
    assert weft.values(line, "f4", input=npy(np.float32([1, 2, 3, 4]))) == [2, 4, 6, 8]


RECORD = [(("a 'title'", "place"), "f4", (2, 3)), ("more", [("name", "U2"), ("when", "M8[ns]")])]
PADDED = np.dtype([("a", "u1"), ("b", "f8")], align=True)


@pytest.mark.parametrize("dtype", [RECORD, PADDED])
def test_records_are_measured(weft, dtype):
    records = np.zeros(4, dtype)
    weft.write("x.npy", npy(records))
    assert weft(f"{COPY} --bind 9=x.npy --save 9=-").stdout == records.tobytes()
    weft.write("x.npy", npy(records)[:-8])  # what is left still divides by the count
    assert "does not fit its shape" in weft.fails(f"{COPY} --bind 9=x.npy")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_temporary_file(weft, number):
    before = weft.files()
    line = f"{COPY} --bind 9=zeros:1000000 --save 1.2=y.npy --save 9=-"
    with subprocess.Popen([os.environ["WEFT"], *line.split()], stdout=subprocess.PIPE) as process:
        process.stdout.read(1)  # y.npy is now staged, and the pipe is full
        assert list(pathlib.Path().glob(".weft-*"))
        process.send_signal(number)
        assert process.wait() == -number
    assert weft.files() == before


def test_a_latin_1_name_gives_valid_json(weft, monkeypatch):
    name = os.fsdecode("größe.comp".encode("latin-1"))
    os.rename("scale.comp", name)
    monkeypatch.setenv("WEFT_TRACE", "trace.json")
    monkeypatch.setenv("WEFT_TUNING_DIR", os.path.abspath("tuning"))
    weft.write(name, pathlib.Path(name).read_text().replace("x = 4", "x_id = 0"))
    job = f"{name} --groups 1 --set factor=2 --bind 0=x.bin --bind 1.2=zeros:16"
    weft(f"bench {job} --quick --json bench.json --html page.html --csv rows.csv")
    weft(f"tune {job} --spec 0=4 --try 0=4,8")
    weft(f"run {job}")
    (tuning,) = pathlib.Path("tuning").glob("*.json")
    for path in tuning, "trace.json", "bench.json", "page.html", "rows.csv":
        assert "größe.comp" in pathlib.Path(path).read_text("utf-8")


GOOD = npy(np.float32([1, 2, 3]))


@pytest.mark.parametrize(
    "contents, message",
    [
        (b"", "not in NumPy's format"),
        (DOUBLED, "not in NumPy's format"),
        (GOOD[:40], "ends within its header"),
        (GOOD[:-1], "does not fit its shape"),
        (GOOD + bytes(4), "does not fit its shape"),
        (GOOD.replace(b"\x01\x00", b"\x04\x00", 1), "unknown version"),
        (GOOD.replace(b"(3,)", b"(-3)"), "damaged header"),
        (npy(np.ones(2, ">f4")), "big-endian"),
        (npy(np.array(["text"])), "does not hold numbers"),
        (npy(np.array([None])), "does not hold numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_npy(weft, contents, message):
    weft.write("bad.npy", contents)
    assert message in weft.fails(f"{COPY} --bind 9=bad.npy").partition("bad.npy")[2]


def test_input_from_a_pipe(weft):
    data = bytes(range(256)) * 1000
    assert weft(f"{COPY} --bind 9=/dev/stdin --save 9=/dev/stdout", input=data).stdout == data


def test_saving_in_place_keeps_links_and_modes(weft):
    os.chmod("x.bin", 0o640)
    os.symlink("x.bin", "link")
    weft(f"{COPY} --save 1.2=link --save 0=new", umask=0o022)
    assert os.readlink("link") == "x.bin"
    assert pathlib.Path("x.bin").read_bytes() == DOUBLED
    assert [os.stat(name).st_mode & 0o777 for name in ("x.bin", "new")] == [0o640, 0o644]
    assert sorted(os.listdir()) == ["link", "new", "scale.comp", "x.bin"]


@pytest.mark.parametrize("path", ["no/folder/y", ".", "/dev/full"])
def test_one_output_that_fails_keeps_the_others(weft, path):
    assert f"cannot write {path}" in weft.fails(f"{COPY} --save 1.2=x.bin --save 0={path}")


@pytest.mark.parametrize("name", ["x.bin", "new"])
def test_two_names_of_one_file_are_refused(weft, name):
    message = weft.fails(f"{COPY} --save 1.2={name} --save 0=./{name}", status=2)
    assert f"two buffers would be saved to ./{name}" in message


def test_a_link_to_nothing_is_kept(weft):
    os.symlink("absent", "link")
    assert "cannot write link" in weft(f"{COPY} --save 0=link", status=1).stderr
    assert os.readlink("link") == "absent"


def test_a_write_that_fails_midway_keeps_the_file(weft):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    line = "compile scale.comp --target spirv -o x.bin"
    assert "cannot write x.bin" in weft.fails(line, preexec_fn=limit_files)
