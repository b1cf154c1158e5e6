"""`stations` on real images. Each floor is a requirement, and not a result."""

from dataclasses import replace

import flag_sets
import pytest

from uq_perception.evaluation.trial import run_trial

evaluate = pytest.importorskip("uq_perception.evaluation.result", exc_type=ImportError).evaluate


def test_known_objects_are_found_named_and_accepted(stations, data):
    figures = evaluate(stations, flag_sets.stations_test(data), []).figures
    assert figures["found"].share >= 0.95 and figures["accuracy"].share >= 0.95
    assert figures["coverage"].share >= 0.88 and figures["wrong_accepts"].count <= 2
    assert not figures["drift"]


def test_cavities_are_not_objects(stations, data):
    assert run_trial(stations, flag_sets.cavity_tiles(data)).accepted.sum() <= 2


def test_unknown_photos_are_refused_and_tools_given_alike_are_not(stations, data):
    figures = evaluate(stations, flag_sets.cut_out(data), flag_sets.unknown_photos(data)).figures
    assert figures["coverage"].share >= 0.6
    assert min(kind["refused"].share for kind in figures["unknown"].values()) >= 0.97


def test_unknowns_among_the_tools_are_refused(stations, data):
    scenes = flag_sets.pasted(data)
    trial = run_trial(stations, scenes)
    assert (
        trial.accepted & flag_sets.on_the_photo(scenes, trial)
    ).sum() <= 0.03 * trial.seen.images


@pytest.mark.parametrize("scenes", [False, True])
def test_noise_and_blank_frames_are_refused(stations, scenes):
    assert not run_trial(
        stations, replace(flag_sets.blank_and_noise(), scenes=scenes)
    ).accepted.any()


def test_another_camera_is_noticed_and_rarely_misread(stations, data):
    figures = evaluate(stations, flag_sets.other_camera(data), []).figures
    assert figures["drift"] and figures["wrong_accepts"].count <= 0.03 * figures["images"]
