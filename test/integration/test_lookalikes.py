"""The part next to yours is refused: another colour, another size, a picture, or half of one."""

from dataclasses import replace
from pathlib import Path

import cv2
import drawn_parts as drawn
import numpy as np
import pytest
from drawn_parts import BLUE, CAMERA, GREEN, RED, WHITE, YELLOW, pliers, screwdriver, shot, wrench

import uq_perception
from uq_perception.fitting.calibrate import calibrate
from uq_perception.fitting.learning import examples_of, learn
from uq_perception.fitting.teach import Request, teach
from uq_perception.flag.measures import Measures
from uq_perception.geometry.agreement import NO_TABLE
from uq_perception.geometry.box import Box
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.io.images import write_image
from uq_perception.model.likeness.memory import as_new_sights
from uq_perception.model.manifest import CalibrationGoal, Stated
from uq_perception.perception.stream import Stream


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def learnt(general, folder, **options):
    out = Path(f"{folder}.bundle")
    result = teach(Request([Path(folder)], out=out, fresh=True, **options))
    return general.with_bundle(result.bundle), result.report


def shots(sprite, rng, count=5, **options):
    return [shot(sprite, rng, **options) for _ in range(count)]


def verdicts(model, some, with_depth=False):
    found = [
        model.predict(one.image, [one.box], *(one.depth, CAMERA) * with_depth)[0] for one in some
    ]
    return [one.reasons[0] if one.uncertain else one.label for one in found]


@pytest.fixture(scope="module")
def tools(general, tmp_path_factory):
    rng = np.random.default_rng(1)
    lessons = {
        "red pliers": shots(pliers(RED), rng),
        "blue pliers": shots(pliers(BLUE), rng),
        "small wrench": shots(wrench(), rng, length_mm=167),
        "large wrench": shots(wrench(), rng, length_mm=215),
    }
    return learnt(general, drawn.write_scenes(tmp_path_factory.mktemp("tools"), lessons, True))


def test_taught_colours_are_told_apart_and_another_is_refused(tools, rng):
    for colour, expected in ((RED, "red pliers"), (BLUE, "blue pliers"), (GREEN, "unknown")):
        assert verdicts(tools[0], shots(pliers(colour), rng, 3)) == [expected] * 3


def test_another_colour_is_refused_where_the_lessons_never_needed_colour(general, rng):
    lessons = {"pliers": shots(pliers(RED), rng), "screwdriver": shots(screwdriver(RED), rng)}
    model, _ = learnt(general, drawn.write_scenes("red", lessons))
    others = shots(pliers(GREEN), rng, 2) + shots(screwdriver(BLUE), rng, 2)
    assert verdicts(model, others) == ["unknown"] * 4
    assert verdicts(model, shots(pliers(RED), rng, 2)) == ["pliers"] * 2


def test_a_class_may_be_a_kind(general, rng):
    colours = RED, BLUE, YELLOW, (30, 30, 30), (150, 40, 170)
    lessons = {
        "screwdriver": [shot(screwdriver(colour), rng) for colour in colours],
        "anything green": [shot(drawn.lump(GREEN, rng), rng) for _ in range(6)],
    }
    model, _ = learnt(general, drawn.write_scenes("kinds", lessons))
    assert verdicts(model, shots(screwdriver((30, 170, 180)), rng, 2)) == ["screwdriver"] * 2
    for colour, expected in ((GREEN, "anything green"), (BLUE, "unknown")):
        lumps = [shot(drawn.lump(colour, rng), rng) for _ in range(3)]
        assert verdicts(model, lumps) == [expected] * 3


WRENCHES = {141: "wrong_size", 167: "small wrench", 215: "large wrench", 248: "wrong_size"}


def test_the_same_shape_in_another_size_is_refused_with_depth(tools, rng):
    for length, expected in WRENCHES.items():
        some = shots(wrench(), rng, 3, length_mm=length)
        assert verdicts(tools[0], some, with_depth=True) == [expected] * 3


def test_a_scale_that_the_user_gave_is_used_without_depth_and_at_any_resolution(general, rng):
    for name, length in (("small wrench", 167), ("large wrench", 215)):
        for number, one in enumerate(shots(wrench(), rng, 3, length_mm=length)):
            write_image(Path("photos", name, f"{number}.png"), one.image)
    model, _ = learnt(general, "photos", frame_width_mm=drawn.FRAME_WIDTH_MM)
    for length, expected in WRENCHES.items():
        one = shot(wrench(), rng, length)
        bordered = one._replace(image=np.pad(one.image, [(0, 2), (0, 2), (0, 0)], "edge"))
        doubled = one._replace(image=cv2.resize(one.image, (1280, 960)), box=one.box.scaled(2))
        assert verdicts(model, [one, bordered, doubled]) == [expected] * 3


def test_a_printed_picture_is_refused_where_depth_shows_bare_table(tools, rng):
    real, printed = (shots(pliers(RED), rng, 2, height_mm=height) for height in (15, 0))
    assert verdicts(tools[0], real, with_depth=True) == ["red pliers"] * 2
    assert verdicts(tools[0], printed, with_depth=True) == ["wrong_size"] * 2


def test_a_box_that_covers_the_frame_turns_no_check_off(tools, rng):
    one = shot(pliers(RED), rng)
    tight = one.image[one.box.slices]
    assert tools[0].predict(tight, [Box.of(tight)])[0].reasons == ("cut_off",)
    assert not tools[0].classify(tight).uncertain


def test_a_taught_bundle_is_tested_for_blur_and_glare(tools, rng):
    one = shot(pliers(RED), rng)
    smeared = one._replace(image=cv2.blur(one.image, (31, 1)))
    for poor, reason in ((smeared, "blurred"), (shot(pliers(RED), rng, light=4), "glare")):
        assert reason in tools[0].predict(poor.image, [poor.box])[0].reasons


def test_a_white_part_is_no_glare_and_excuses_no_other(general, rng):
    lessons = {
        "white": shots(screwdriver(WHITE), rng, 3, light=1.1),
        "red": shots(pliers(RED), rng, 3),
    }
    model, _ = learnt(general, drawn.write_scenes("white", lessons))
    assert verdicts(model, [shot(screwdriver(WHITE), rng, light=1.1)]) == ["white"]
    blown = shot(pliers(RED), rng, light=4)
    assert "glare" in model.predict(blown.image, [blown.box])[0].reasons


@pytest.mark.parametrize("is_burst", [False, True])
def test_one_photo_of_one_class_is_usable_and_refuses_all_else(general, rng, is_burst):
    first = shot(pliers(RED), rng)
    burst = [
        first._replace(image=cv2.add(first.image, (n,) * 3)) for n in range(5 if is_burst else 1)
    ]
    model, report = learnt(general, drawn.write_scenes("one", {"pliers": burst}))
    assert verdicts(model, shots(pliers(RED), rng, 3)) == ["pliers"] * 3
    others = [screwdriver(RED), wrench(), pliers(BLUE), *(drawn.lump(RED, rng) for _ in range(5))]
    assert "pliers" not in verdicts(model, [shot(sprite, rng) for sprite in others])
    assert ("all alike" if is_burst else "a good start") in report.classes[0].advice[0]


def test_an_odd_photo_is_named_and_does_not_widen_its_class(general, rng):
    lessons = {"screwdriver": [*shots(screwdriver(RED), rng), shot(pliers(RED), rng)]}
    model, report = learnt(general, drawn.write_scenes("odd", lessons))
    assert [Path(name).name for name in report.classes[0].odd_files] == ["0_5.png"]
    assert "0_5.png" in str(report)
    assert verdicts(model, shots(pliers(RED, opening=1.8), rng, 3)) == ["unknown"] * 3


def test_caution_moves_the_limit_on_novelty_and_ends_the_certificate(general, tools, rng):
    one, limits = shot(pliers(GREEN), rng), []
    for caution in ("high", "normal", "low", "lowest"):
        model = tools[0].with_bundle(tools[0].bundle, caution=caution)
        (found,) = model.predict(one.image, [one.box])
        limits += [failed.limit for failed in found.failed_tests if failed.test == "novelty"]
    assert len(limits) >= 3 and limits == sorted(set(limits))
    assert (
        "`caution` is high"
        in general.with_bundle(general.bundle, caution="high").certificate_doubts[0]
    )


def test_the_estimates_are_of_the_users_own_photos_alone(cli, rng):
    drawn.write_scenes(
        "mine", {"pliers": shots(pliers(RED), rng, 3), "wrench": shots(wrench(), rng, 2)}
    )
    (added,) = cli("teach", "mine", "--out", "bundle", "--json").json
    assert [e["caution"] for e in added["estimates"]] == ["lowest", "low", "normal", "high"]
    assert {e["untaught"] for e in added["estimates"]} == {5} and len(added["classes"]) == 17
    assert "pliers, wrench, which would be lost" in cli("teach", "--fresh", "--out", "bundle").err
    done = cli("teach", "mine", "--fresh", "--replace", "--out", "bundle")
    assert uq_perception.load("bundle").classes == ("pliers", "wrench")
    assert "Untaught lookalikes let through" in done.out and "M20" not in done.out


def test_a_bundles_cut_outs_teach_its_classes_again(tools, rng):
    tools[0].bundle.save(Path("theirs"))
    again = uq_perception.load(uq_perception.teach("theirs", out="mine", fresh=True))
    assert again.classes == tools[0].classes
    assert again.bundle.manifest.size == tools[0].bundle.manifest.size
    assert (examples_of(again.bundle).cut_out == examples_of(tools[0].bundle).cut_out).all()
    some = [shot(pliers(RED), rng), shot(pliers(GREEN), rng), shot(wrench(), rng, 215)]
    assert verdicts(again, some, with_depth=True) == ["red pliers", "unknown", "large wrench"]


def test_another_bundles_lessons_undo_no_correction(tools):
    examples = examples_of(tools[0].bundle)
    refused = replace(examples[examples.label == "blue pliers"], label=np.full(5, "_unknown"))
    learn(tools[0].bundle, [refused]).bundle.save(Path("mine"))
    tools[0].bundle.save(Path("theirs"))
    assert (
        "blue pliers" not in uq_perception.load(uq_perception.teach("theirs", out="mine")).classes
    )


def test_sizes_hold_for_a_class_that_was_taught_at_another_resolution(general, rng):
    model, _ = learnt(general, drawn.write_scenes("vga", {"wrench": shots(wrench(), rng, 3)}))
    examples = examples_of(model.bundle)
    doubled = replace(examples, camera=2 * examples.camera)
    lesson = replace(examples_of(general.bundle)[np.arange(3)], camera=examples.camera)
    both = general.with_bundle(learn(general.bundle, [doubled, lesson], general.classes).bundle)
    assert verdicts(both, [shot(wrench(), rng, mm) for mm in (180, 240)]) == [
        "wrench",
        "wrong_size",
    ]


@pytest.mark.parametrize("value", [0, np.inf, np.nan])
def test_features_that_are_no_direction_are_invalid(tools, rng, value):
    one, scorer = shot(pliers(RED), rng), tools[0].scorer
    crops = tools[0].look(one.image, [one.box])[0].crop[None]
    outputs = scorer.runner.interpret({"features": np.full((1, 8, 768), value)}, crops)
    scores = scorer.scores_from(outputs.part, Measures.unknown(1))
    assert scorer.flag.verdicts(scores)[0].reasons == ("invalid",)


def test_calibrate_bounds_how_often_untaught_objects_pass(cli, tools, rng):
    tools[0].bundle.save(Path("bundle"))
    scenes = {
        "red pliers": shots(pliers(RED), rng, 2),
        "green pliers": shots(pliers(GREEN), rng, 4),
    }
    done = cli("calibrate", drawn.write_scenes("proof", scenes, split="val"), "--out", "bundle")
    assert "'green pliers', so those objects count as untaught" in done.err
    # 1 - 0.1 ** (1 / 4), at 90% confidence
    assert "0 of 4 untaught objects are accepted, so of such objects at most 43.8%" in done.out


def test_general_is_uncertified_on_a_camera_that_it_has_never_seen(general, rng):
    stream, image = Stream(general), shot(pliers(RED), rng).image
    assert stream.certificate_doubts == ["no frame has come yet"]
    stream.process(image, NO_TABLE, reuse=False)
    assert "no camera of 640x480 pixels" in stream.certificate_doubts[0]
    stream.process(cv2.resize(image, (598, 442)), NO_TABLE, reuse=False)
    assert not stream.certificate_doubts


def test_the_checksum_covers_the_limits_of_a_class(general):
    manifest = general.bundle.manifest
    wider = manifest.likeness.model_copy(update={"most_novelty": {"M20": 0.5}})
    higher = manifest.size.model_copy(update={"heights_mm": {"M20": 99.0}})
    for edit in ({"likeness": wider}, {"size": higher}, {"stated": Stated()}):
        assert general.bundle.changed(**edit).manifest.is_edited


def test_calibrate_uses_all_scenes_and_widens_only_where_untaught_objects_stay_out(general, rng):
    model, _ = learnt(general, drawn.write_scenes("few", {"pliers": shots(pliers(RED), rng)}))
    known, goal = {"pliers": shots(pliers(RED), rng, 12)}, CalibrationGoal(max_risk=0.25)
    limits = []
    for name, more in (("known", {}), ("mixed", {"wrench": shots(wrench(), rng, 3)})):
        scenes = load_dataset(Path(drawn.write_scenes(name, known | more)))
        fitted = calibrate(model.bundle, scenes, goal).manifest.calibration.thresholds[0]
        assert fitted.certificate.certified and fitted.certificate.images == 12 + 3 * len(more)
        limits.append(fitted.novelty)
    assert limits[0] == 0 < limits[1] == pytest.approx(fitted.at("lowest").novelty)


def test_a_lesson_after_calibrate_keeps_a_tighter_limit_and_no_wider_one(general):
    calibration = general.bundle.manifest.calibration
    for fitted, kept in ((-0.07, -0.07), (0.1, 0)):
        limits = tuple(one.model_copy(update={"novelty": fitted}) for one in calibration.thresholds)
        bundle = general.bundle.calibrated(calibration.model_copy(update={"thresholds": limits}))
        after = learn(bundle, dropped=["AXIS"]).bundle.manifest.calibration.thresholds
        assert {(one.novelty, one.certificate.certified) for one in after} == {(kept, False)}


def test_one_half_outline_does_not_cost_a_class_its_sizes(general):
    examples = examples_of(general.bundle)
    bolts = examples[np.flatnonzero(examples.label == "M20_100")[:12]]
    halved = replace(bolts, millimetres=bolts.millimetres * np.r_[0.5, np.ones(11)])
    low, high = learn(general.bundle, [halved], general.classes).bundle.manifest.size.ranges_mm[
        "M20_100"
    ]
    assert 0.75 * high < low < np.nanmedian(bolts.millimetres) < high


def test_few_photos_are_judged_by_those_from_other_tables(general):
    examples = examples_of(general.bundle)
    nuts = examples[np.flatnonzero(examples.label == "M30")[::2]]
    on_any_table = replace(nuts, backdrop=np.full_like(nuts.backdrop, np.nan))
    on_one_table = replace(nuts, backdrop=np.zeros_like(nuts.backdrop))
    apart, unknown, together = (
        as_new_sights(some, ["M30"])[:, 0, 0] for some in (nuts, on_any_table, on_one_table)
    )
    assert np.mean(apart - unknown) > 0 and together == pytest.approx(unknown)
