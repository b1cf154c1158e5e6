"""What `fixed-camera` refuses, and what it keeps of a user's file."""

import io
from pathlib import Path

import cv2
import numpy as np
import pytest

from uq_perception.errors import UQError
from uq_perception.geometry.footprints import moved
from uq_perception.io.images import write_image
from uq_perception.robot import board
from uq_perception.robot.fixed_camera import Place, about_touches, measure
from uq_perception.robot.lens import calibrate_lens
from uq_perception.ros.parameter_files import node_settings
from uq_perception.ros.perception.parameters import PerceptionParameters
from uq_perception.sim.cell import Cell
from uq_perception.sim.flaws import BARREL_LENS

CELL = Cell(0)


@pytest.fixture(scope="module")
def shots():
    return list(CELL.places())


@pytest.fixture(scope="module")
def places(shots):
    return [Place(board.find_crossings(image), touches) for image, touches in shots]


@pytest.mark.parametrize("turns", range(4))
def test_the_crossings_have_their_printed_numbers_however_the_board_lies(turns):
    picture = cv2.resize(
        board.board_picture(), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA
    )
    places = np.rot90(np.indices(picture.shape).transpose(1, 2, 0)[..., ::-1], turns)
    found = board.find_crossings(np.dstack([np.rot90(picture, turns)] * 3))[board.NUMBERED]
    printed = places[tuple(found.round().astype(int).T[::-1])]
    assert printed == pytest.approx(45 * np.array([(2, 2), (8, 2), (8, 7), (2, 7)]), abs=1.5)


@pytest.mark.parametrize("shift", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_the_boards_edge_is_not_taken_for_a_row_of_crossings(shift, monkeypatch):
    picture = np.dstack([board.board_picture()] * 3)
    beside = board.find_crossings(picture) + 180 * np.float32(shift)  # as OpenCV rarely gives it
    monkeypatch.setattr(cv2, "findChessboardCornersSB", lambda *_, **__: (True, beside))
    assert board.find_crossings(picture) is None


def test_the_stated_error_covers_the_true_one(places):
    found = measure(places, BARREL_LENS, 18 * 1.01)  # and the print is a little off scale
    spots = np.array([[0.15, -0.2, -0.04], [0.35, 0.2, -0.04]])
    rays = moved(spots, np.linalg.inv(CELL.stand))
    errors = np.linalg.norm(moved(found.plane.meet(rays), found.pose) - spots, axis=1)
    assert errors.max() < 2.5 * found.doubt < 0.004


FAULTS = {
    "no pose fits": lambda places: [
        places[0]._replace(touches=np.roll(places[0].touches, 2, 0)),
        *places[1:],
    ],
    "would slope": lambda places: [
        x._replace(touches=x.touches[:, [0, 2, 1]] * (1, 1, -1)) for x in places
    ],
    "a square is 18.[678]": lambda places: [x._replace(touches=1.04 * x.touches) for x in places],
    "one plane": lambda places: [
        places[0]._replace(pixels=320 + 0.85 * (places[0].pixels - 320)),
        *places[1:],
    ],
}


@pytest.mark.parametrize("said", FAULTS)
def test_a_result_that_cannot_be_right_is_refused(places, said):
    with pytest.raises(UQError, match=said):
        measure(FAULTS[said](places), BARREL_LENS, 18)


def test_a_slip_is_named_after_its_four_touches(places):
    touches = places[0].touches
    assert not about_touches(touches, 18) and "millimetres" in about_touches(touches / 1000, 18)
    assert "as they are numbered" in about_touches(touches[[0, 2, 1, 3]], 18)


def test_views_that_do_not_fix_the_lens_are_refused():
    rng, corners = np.random.default_rng(0), board.crossings(18)
    shifts = [(x, y, 0.4) for x in (-0.14, 0, 0.14) for y in (-0.1, 0, 0.1)]
    views = [
        np.float32(BARREL_LENS.pixels(corners + x) + rng.normal(0, 0.2, (42, 2))) for x in shifts
    ]
    for some, said in (
        (views, "tilt the board"),
        (views[:3], "needs 6"),
        (views[4:5] * 6, "corner"),
    ):
        with pytest.raises(UQError, match=said):
            calibrate_lens(some, 640, 480)


def test_photos_and_typed_touches_update_a_users_file(cli, shots, monkeypatch):
    lens = "[640, 480, 532, 532, 321, 238, -0.24, 0.07, 0.0008, -0.0006, 0]"
    text = "# Zelle groß\r\nuq_perception:\r\n\tros__parameters:\r\n\t\tcaution: low\r\n"
    text += f"\t\tlens: {lens}\r\n"
    Path("cell.yaml").write_bytes(text.encode("utf-16"))
    for number, (image, _) in enumerate(shots):
        write_image(Path(f"{number}.png"), image)
    lines = ["oops", *(", ".join(map(str, 1000 * x)) for _, four in shots for x in four)]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines[:5])))
    assert "nothing was written" in cli("fixed-camera", "0.png", "1.png", "2.png").err
    assert Path("cell.yaml").read_bytes() == text.encode("utf-16")
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
    (said,) = cli("fixed-camera", "0.png", "1.png", "2.png", "--json").json
    values = node_settings(Path("cell.yaml"), "uq_perception", PerceptionParameters)
    assert said["camera_mm"] == pytest.approx(1000 * CELL.stand[:3, 3], abs=6)
    assert values.caution == "low" and "# Zelle groß" in Path("cell.yaml").read_text("utf-8")
    assert values.target_frame == "base_link" and Path(values.camera_view).exists()
