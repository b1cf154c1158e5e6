import io
import struct
import zlib
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import raw

from uq_perception.errors import FrameError
from uq_perception.io.images import list_images, read_image
from uq_perception.io.ros_images import decode_colour, decode_depth

PICTURE = np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8)
RED = np.full((8, 8, 3), (255, 0, 0), np.uint8)


def is_red(image):
    return (np.abs(image[2:-2, 2:-2].astype(int) - (255, 0, 0)) < 12).all()


def encoded(image, suffix):
    return cv2.imencode(suffix, image[..., ::-1])[1].tobytes()


@pytest.mark.parametrize("order", ["rgb", "bgr", "rgba", "bgra"])
@pytest.mark.parametrize("bits", [8, 16])
def test_channel_orders_and_depths_give_one_picture(order, bits):
    with_alpha = np.dstack([PICTURE, np.full((6, 8), 77, np.uint8)])
    pixels = with_alpha[..., ["rgba".index(channel) for channel in order]]
    pixels = pixels.astype("<u2") * 257 if bits == 16 else pixels
    assert (decode_colour(raw(pixels, f"{order}{bits}")) == PICTURE).all()


@pytest.mark.parametrize(
    ("encoding", "pair"),
    [(name, (90, 81, 240, 81)) for name in ("yuv422", "uyvy")]
    + [(name, (81, 90, 81, 240)) for name in ("yuv422_yuy2", "yuyv")],
)
def test_packed_yuv_stays_red(encoding, pair):
    assert is_red(decode_colour(raw(np.tile(np.uint8(pair), 32).reshape(8, 8, 2), encoding)))


def test_nv21_stays_red():
    planes = np.vstack([np.full((8, 8), 81), np.tile([240, 90], (4, 4))]).astype(np.uint8)
    assert is_red(decode_colour(raw(planes, "nv21", height=8)))


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_stays_red(pattern):
    cell = np.uint8([255 * (colour == "r") for colour in pattern]).reshape(2, 2)
    assert is_red(decode_colour(raw(np.tile(cell, (4, 4)), f"bayer_{pattern}8")))


def test_grey_and_byte_order():
    assert decode_colour(raw(np.uint8([[7]]), "mono8")).tolist() == [[[7, 7, 7]]]
    assert decode_colour(raw(np.array([[0x8000]], "<u2"), "mono16"))[0, 0, 0] == 128
    big = raw(np.zeros((1, 1), "u2"), "16UC1", is_bigendian=1, data=b"\x01\x00")
    assert decode_depth(big)[0, 0] == pytest.approx(0.256)


def test_rows_are_read_by_step():
    padded = np.hstack([PICTURE[:, :2].reshape(6, 6), np.zeros((6, 2), np.uint8)])
    assert (decode_colour(raw(padded, "rgb8", width=2)) == PICTURE[:, :2]).all()


def test_depth_holes_become_nan():
    depth = decode_depth(raw(np.float32([[0, np.nan, np.inf, -1, 0.5]]), "32FC1"))
    assert np.isnan(depth[0]).tolist() == [True] * 4 + [False]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"data": bytes(10)}, "needs 144 bytes, but has 10"),
        ({"step": 5}, "step of 24 bytes, but has 5"),
        ({"width": 0}, "no pixels"),
        ({"encoding": "rgb9"}, "unknown encoding 'rgb9'"),
        ({"encoding": "16UC1"}, "depth topic"),
        ({"encoding": "32FC1"}, "depth topic"),
        ({"width": 9000, "height": 9000}, "64 megapixels"),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause(changes, said):
    message = raw(PICTURE, "rgb8")
    vars(message).update(changes)
    with pytest.raises(FrameError, match=said):
        decode_colour(message)


def test_compressed_content_wins_over_its_format():
    message = SimpleNamespace(format="bgr8; jpeg compressed", data=encoded(PICTURE, ".png"))
    assert (decode_colour(message) == PICTURE).all()


def test_bad_compressed_frames_are_refused():
    png, size = (
        encoded(PICTURE, ".png"),
        b"IHDR" + struct.pack(">IIBBBBB", 9000, 9000, 8, 2, 0, 0, 0),
    )
    cases = {
        "cannot be read": encoded(np.tile(PICTURE, (20, 20, 1)), ".jpg")[:-2000],
        "depth topic": bytes(12) + png,
        "64 megapixels": png[:12] + size + struct.pack(">I", zlib.crc32(size)) + png[33:],
    }
    for said, content in cases.items():
        with pytest.raises(FrameError, match=said):
            decode_colour(SimpleNamespace(format="jpeg", data=content))


@given(
    st.sampled_from(["rgb8", "bgra16", "mono16", "bayer_rggb8", "yuyv", "nv21", "8UC3", ""]),
    st.tuples(st.integers(0, 6), st.integers(0, 6), st.integers(0, 50), st.booleans()),
    st.binary(max_size=40).map(lambda content: content * 10),
)
def test_any_message_is_decoded_to_its_size_or_refused(encoding, layout, content):
    fields = dict(zip(("width", "height", "step", "is_bigendian"), layout, strict=True))
    try:
        image = decode_colour(SimpleNamespace(encoding=encoding, data=content, **fields))
    except FrameError:
        return
    assert (image.shape, image.dtype) == ((fields["height"], fields["width"], 3), np.uint8)


@pytest.mark.parametrize("name", ["a.JPG", "a.jpeg", "é b.png", "a.bmp", "a.webp", "a.tif"])
def test_file_formats(tmp_path, name):
    PIL.Image.fromarray(RED).save(tmp_path / name)
    assert [is_red(read_image(path)) for path in list_images(tmp_path)] == [True]


def test_file_modes_and_orientation(tmp_path):
    path = tmp_path / "a.png"
    for mode in ("RGBA", "P"):
        PIL.Image.fromarray(RED).convert(mode).save(path)
        assert is_red(read_image(path))
    PIL.Image.fromarray(np.full((2, 2), 0x8000, np.uint16)).save(path)
    assert (read_image(path) == 128).all()
    exif, file = PIL.Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    PIL.Image.fromarray(PICTURE).save(file, "PNG", exif=exif)
    path.write_bytes(file.getvalue())
    assert (read_image(path) == np.rot90(PICTURE, -1)).all()


def test_what_was_erased_is_not_seen():
    pixels = np.full((4, 4, 4), 255, np.uint8)
    pixels[..., :3], pixels[:2, :, 3] = (200, 0, 0), 0
    PIL.Image.fromarray(pixels).save("erased.png")
    assert read_image(Path("erased.png"))[[0, 3], 0].tolist() == [[255, 255, 255], [200, 0, 0]]


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("channels", [1, 3])
def test_few_bits_in_sixteen(bits, channels):
    wanted = np.random.default_rng(0).integers(256, size=(8, 8, channels), dtype=np.uint16)
    deep = wanted << (bits - 8)
    cv2.imwrite("deep.png", deep[..., ::-1])
    message = raw(deep, "rgb16" if channels == 3 else "mono16")
    assert (read_image(Path("deep.png")) == wanted).all() and (
        decode_colour(message) == wanted
    ).all()
