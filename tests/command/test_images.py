import pathlib
import struct
import zlib

import numpy as np
import pytest

SWAP = """layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D target;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(target, at, imageLoad(source, at).bgra);
}
"""
RUN = "run k.comp --groups 1"
PIXELS = (np.arange(24, dtype=np.uint8) * 10).reshape(2, 3, 4)


# The first row, first column and steps of each pass of an interlaced file.
ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
ADAM7 += [(1, 0, 2, 1)]


def chunk(kind, data):
    return struct.pack(f">I4s{len(data)}sI", len(data), kind, data, zlib.crc32(kind + data))


def png(pixels, interlaced=False, extra=b""):
    height, width, channels = pixels.shape
    kind = {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    header = struct.pack(">IIBBBBB", width, height, 8 * pixels.itemsize, kind, 0, 0, interlaced)
    stored = pixels.astype(pixels.dtype.newbyteorder(">"))
    passes = [stored[y::dy, x::dx] for y, x, dy, dx in ADAM7] if interlaced else [stored]
    rows = b"".join(b"\0" + row.tobytes() for part in passes if part.size for row in part)
    chunks = chunk(b"IHDR", header) + extra + chunk(b"IDAT", zlib.compress(rows))
    return b"\x89PNG\r\n\x1a\n" + chunks + chunk(b"IEND", b"")


def loaded(weft, declaration, contents):
    """The texels that a kernel with that image gets, from a pipe."""
    weft.kernel(f"""layout(binding = 0, {declaration} image;
        void main() {{ imageStore(image, ivec2(0), imageLoad(image, ivec2(0))); }}""")
    weft(f"{RUN} --bind 0=/dev/stdin --save 0=out.npy", input=contents)
    return np.load("out.npy")


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("interlaced", [False, True])
def test_png_samples_arrive_as_stored(weft, dtype, interlaced):
    most = np.iinfo(dtype).max
    pixels = np.random.default_rng(1).integers(0, most, (9, 11, 4), dtype)
    want = pixels if dtype == "u1" else pixels.astype("f4") / np.float32(most)
    linear = chunk(b"gAMA", struct.pack(">I", 100000))
    colour = loaded(weft, "rgba32f) uniform image2D", png(pixels, interlaced, linear))
    np.testing.assert_array_equal(colour, want, strict=True)
    with_alpha = png(pixels[..., :2], interlaced, linear)
    grey = loaded(weft, "r32f) uniform image2D", with_alpha)
    np.testing.assert_array_equal(grey, want[..., 0], strict=True)
    assert (loaded(weft, "r32ui) uniform uimage2D", with_alpha) == pixels[..., 0]).all()


def test_a_deep_png_is_saved_with_all_its_bits(weft):
    pixels = np.arange(65536, dtype="u2").reshape(128, 128, 4)
    weft.kernel(SWAP)
    weft.write("in.png", png(pixels))
    weft(f"{RUN} --bind 0=in.png --bind 1=zeros:rgba8:1,1 --save 0=out.png")
    weft(f"{RUN} --bind 0=out.png --bind 1=zeros:rgba8:1,1 --save 0=out.npy")
    assert (np.rint(np.load("out.npy") * 65535.0) == pixels).all()


@pytest.mark.parametrize("stored", ["rgba8", "rgba16f", "rgba32f"])
def test_png_in_and_out(weft, stored):
    weft.kernel(SWAP)
    weft.write("in.PNG", png(PIXELS))
    weft(f"{RUN} --bind 0=in.PNG --bind 1=zeros:{stored}:3,2 --save 1=out.png")
    weft(f"{RUN} --bind 0=out.png --bind 1=zeros:u8:2,3,4 --save 0=out.npy")
    assert np.array_equal(np.load("out.npy"), PIXELS[..., [2, 1, 0, 3]])


@pytest.mark.parametrize("channels", [1, 3])
def test_png_without_all_channels(weft, channels):
    weft.kernel(SWAP)
    weft.write("in.png", png(PIXELS[..., :channels]))
    weft(f"{RUN} --bind 0=in.png --bind 1=zeros:rgba8:3,2 --save 0=out.npy")
    texels = np.load("out.npy")
    assert (texels[..., :3] == PIXELS[..., :channels]).all()
    assert (texels[..., 3] == 255).all()


@pytest.mark.parametrize(
    "sampler, expected", [("nearest", 2), ("linear", 2), ("linear,repeat", 3), ("repeat", 2)]
)
def test_hlsl_textures_and_samplers(weft, sampler, expected):
    weft.write(
        "k.hlsl",
        """Texture2D<float> source : register(t0);
        SamplerState how : register(s0);
        RWTexture2D<float> target : register(u0);
        float corner(Texture2D<float> image) { return image.SampleLevel(how, float2(0, 0.5), 0); }
        [numthreads(1, 1, 1)] void main() {
            uint width, height;
            source.GetDimensions(width, height);
            target[int2(0, 0)] = corner(source);
            target[int2(1, 0)] = source[int2(width - 1, 0)];
        }""",
    )
    np.save("in.npy", np.array([[2, 9, 4]], np.float32))
    line = "run k.hlsl --groups 1 --bind t0=in.npy --bind u0=zeros:r32f:2,1 --save u0=-"
    assert weft.values(f"{line} --sampler s0={sampler}", np.float32) == [expected, 4]


def test_what_is_no_image(weft):
    weft.kernel(SWAP)
    weft.write("cut.png", png(PIXELS)[:50])
    target = "--bind 1=zeros:rgba8:3,2"
    assert "cannot read cut.png" in weft.fails(f"{RUN} --bind 0=cut.png {target}")
    assert "not a 2D image" in weft.fails(f"{RUN} --bind 0=x.bin {target}")
    assert "image of floats" in weft.fails(f"{RUN} --bind 0=zeros:r32ui:3,2 {target}")
    assert "PNG holds" in weft.fails(f"{RUN} --bind 7=x.bin --save 7=out.png")
    assert "cubic" in weft.fails(f"{RUN} --sampler 0=cubic", status=2)
    assert not pathlib.Path("out.png").exists()


def test_an_array_takes_the_format_that_the_kernel_reads(weft):
    weft.kernel("""layout(binding = 0) uniform usampler2DArray layers;
        layout(binding = 1) uniform sampler2D shades;
        layout(binding = 2, rgba8_snorm) uniform writeonly image1D target;
        void main() {
            float whole = float(texelFetch(layers, ivec3(1, 0, 1), 0).y);
            imageStore(target, 0, vec4(whole / -127, texelFetch(shades, ivec2(1, 0), 0).xy, 0));
        }""")
    np.save("layers.npy", np.arange(8, dtype="u1").reshape(2, 1, 2, 2))
    np.save("shades.npy", np.array([[[0, 0], [255, 51]]], "u1"))
    line = f"{RUN} --bind 0=layers.npy --bind 1=shades.npy --bind 2=zeros:4 --save 2=-"
    assert weft.values(line, "i1") == [-7, 127, 25, 0]
