"""Class folders teach the part, and not the table, a hand or a neighbour."""

import shutil
from pathlib import Path

import cv2
import drawn_parts as drawn
import numpy as np
import pytest
from drawn_parts import BLUE, RED, pliers, screwdriver, shot

import uq_perception
from uq_perception.fitting.learning import examples_of
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import read_image, write_image
from uq_perception.model.store import load_bundle


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def write_photos(folder, images):
    for number, image in enumerate(images):
        write_image(Path(folder, f"{number}.png"), image)


def accepted(bundle, image, **settings):
    found = uq_perception.load(bundle, **settings).predict(image)
    return [one.label for one in found if not one.uncertain]


def test_a_marker_that_is_in_every_photo_is_not_the_part(rng):
    def with_marker(image):
        return cv2.rectangle(image, (20, 30), (150, 400), (20, 90, 30), cv2.FILLED)

    write_photos("photos/pliers", [with_marker(shot(pliers(RED), rng, 90).image) for _ in range(5)])
    bundle = uq_perception.teach("photos", out="b", fresh=True)
    scene = shot(pliers(RED), rng, 90)
    found = uq_perception.load(bundle).predict(with_marker(scene.image))
    assert [one.box.iou(scene.box) > 0.5 for one in found if not one.uncertain] == [True]


def test_a_doubtful_photo_is_left_out_named_and_shown_on_the_sheet(cli, rng):
    good = [shot(pliers(RED), rng).image for _ in range(3)]
    two = np.hstack([shot(pliers(RED), rng).image, shot(screwdriver(BLUE), rng).image])
    write_photos("photos/pliers", [*good, two, np.full((300, 300, 3), 160, np.uint8)])
    said = cli("teach", "photos", "--fresh", "--out", "b").out
    assert "3.png, left out: it shows several" in said and "4.png, left out: no object" in said
    assert len(examples_of(load_bundle("b"))) == 3 and read_image(Path("b/cut-outs.png")).std() > 10


def test_a_video_gives_its_distinct_sharp_views(rng):
    poses = [shot(pliers(RED), rng).image for _ in range(3)]
    Path("photos/pliers").mkdir(parents=True)
    video = cv2.VideoWriter("photos/pliers/a.avi", cv2.VideoWriter_fourcc(*"MJPG"), 10, (640, 480))
    for image in [*poses, cv2.blur(shot(pliers(RED), rng).image, (41, 41))]:
        for _ in range(6):
            video.write(image[..., ::-1].copy())
    video.release()
    bundle = uq_perception.teach("photos", out="b", fresh=True)
    assert len(examples_of(load_bundle(bundle))) == 3
    assert accepted(bundle, shot(pliers(RED), rng).image) == ["pliers"]


def test_hand_held_photos_teach_no_size_and_a_fixed_camera_never_gives_its_sizes_up(rng):
    write_photos(
        "held/wrench", [shot(drawn.wrench(), rng, mm).image for mm in (120, 140, 160, 175, 190)]
    )
    held = uq_perception.teach("held", out="a", fresh=True)
    (nearer,) = uq_perception.load(held).predict(shot(drawn.wrench(), rng, 250).image)
    assert nearer.label == "wrench" and "wrong_size" not in nearer.reasons

    write_photos("fixed/wrench", [shot(drawn.wrench(), rng, 160).image for _ in range(5)])
    fixed = uq_perception.load(uq_perception.teach("fixed", out="b", fresh=True))
    first, second = (shot(drawn.wrench(), rng, 110) for _ in range(2))
    both = np.hstack([first.image[:, 160:480], second.image[:, 160:480]])
    assert ["wrong_size" in one.reasons for one in fixed.predict(both)] == [True] * 2
    (with_depth,) = fixed.predict(first.image, depth=first.depth, camera=drawn.CAMERA)
    assert with_depth.reasons[0] == "wrong_size"


def test_wrapped_folders_letter_case_a_slash_and_a_zip_file(cli, rng):
    for name, sprite in (("Nut", pliers(RED)), ("nut", pliers(RED)), ("bolt", drawn.wrench())):
        write_photos(f"download/photos/{name}", [shot(sprite, rng).image])
    done = cli("teach", "download", "--fresh", "--out", "b")
    assert done.status == 1 and "download/photos" in done.err
    assert (
        len(
            load_bundle(
                uq_perception.teach("download/photos", out="b", fresh=True)
            ).manifest.classes
        )
        == 2
    )
    assert "unpack" in cli("teach", shutil.make_archive("a", "zip", "download"), "--out", "c").err

    drawn.write_scenes("scenes", {"M6/M8": [shot(pliers(RED), rng)]})
    assert cli("teach", "scenes", "--fresh", "--lessons", "lessons").status == 0
    assert load_dataset(Path("lessons")).classes == ("M6/M8",)


def test_an_object_that_leaves_the_region_is_seen_and_not_accepted(rng):
    write_photos("photos/pliers", [shot(pliers(RED), rng).image for _ in range(3)])
    bundle, image = uq_perception.teach("photos", out="b", fresh=True), shot(pliers(RED), rng).image
    assert accepted(bundle, image, region=[0.05, 0.02, 0.95, 0.02, 0.95, 0.98, 0.05, 0.98]) == [
        "pliers"
    ]
    (found,) = uq_perception.load(bundle, region=[0, 0, 0.5, 0, 0.5, 1, 0, 1]).predict(image)
    assert found.reasons == ("cut_off",) and "outside the region" in found.explanation


def test_the_picture_ends_at_a_black_bar(rng):
    write_photos("photos/pliers", [shot(pliers(RED), rng).image for _ in range(3)])
    bundle, one = uq_perception.teach("photos", out="b", fresh=True), shot(pliers(RED), rng)
    one.image[:30] = 0
    assert accepted(bundle, one.image) == ["pliers"]
    one.image[: int(one.box.y) + 8] = 0
    found = uq_perception.load(bundle).predict(one.image, [one.box])
    assert found[0].reasons == ("cut_off",) and not accepted(bundle, one.image)


def test_with_depth_a_sharp_shadow_is_no_part_of_an_outline(general, rng):
    one = shot(screwdriver(BLUE), rng, height_mm=30)
    is_part = one.depth < drawn.TABLE_MM - 10
    shadow = np.any([np.roll(is_part, (step, step), (0, 1)) for step in range(24)], axis=0)
    one.image[shadow & ~is_part] //= 4
    found = general.predict(one.image, depth=one.depth, camera=drawn.CAMERA)
    assert [x.box.iou(one.box) > 0.9 for x in found] == [True]


def test_a_height_is_kept_with_the_lessons_and_places_a_part_without_depth(
    cli, rendered, carrot_box
):
    write_image(Path("photos/carrot/1.png"), rendered.image[carrot_box.grown(1.1).slices])
    assert cli("teach", "photos", "--lessons", "lessons", "--height", "carrot=28").status == 0
    for wrong, said in (("carot=28", "did you mean 'carrot'"), ("carrot=0.028", "millimetres")):
        assert said in cli("teach", "--lessons", "lessons", "--height", wrong).err
    assert cli("teach", "--lessons", "lessons", "--height", "carrot=30").status == 0
    assert cli("teach", "--lessons", "lessons", "--undo").status == 0
    assert cli("teach", "lessons", "--out", "bundle").status == 0
    model = uq_perception.load("bundle", table_plane=(0, 0, -1, 0.35))
    (found,) = model.predict(rendered.image, [carrot_box], camera=(460, 460, 319.5, 239.5))
    assert found.label == "carrot" and found.placement.size[2] == pytest.approx(0.028)
    assert found.placement.position[2] == pytest.approx(0.35 - 0.014)
