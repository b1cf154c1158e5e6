"""Each fixture was written by the release that had its format, with what that made of pictures."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from places import SUPPORT
from safetensors.numpy import load_file
from samples import pictures_for_stored_bundles

import uq_perception
from uq_perception.errors import UQError
from uq_perception.fitting.learning import examples_of
from uq_perception.model.likeness.cues import FEATURE_UNIT
from uq_perception.model.manifest import FORMAT_VERSION
from uq_perception.model.store import load_bundle

STORED = SUPPORT / "stored/bundles"
HEADS = {"1": "network", "2": "network", "2-duq": "kernel", "3": "network"}


def recorded(name):
    return json.loads((STORED / f"{name}.json").read_text())


@pytest.mark.parametrize("is_saved_again", [False, True])
@pytest.mark.parametrize("name", HEADS)
def test_a_stored_bundle_keeps_its_id_and_its_results(name, is_saved_again):
    folder, expected = STORED / name, recorded(name)
    if is_saved_again:
        load_bundle(folder).save(folder := Path("again"))
    model = uq_perception.load(folder, backend="onnxruntime", finder="external")
    manifest = model.bundle.manifest
    assert (manifest.format_version, manifest.head) == (FORMAT_VERSION, HEADS[name])
    assert model.bundle.model_id == expected["model_id"] and not manifest.is_edited
    found = [model.predict(image, [box])[0] for image, box in pictures_for_stored_bundles()]
    assert [(one.label, one.uncertain) for one in found] == [
        (label, uncertain) for label, uncertain, _ in expected["results"]
    ]
    assert {one.uncertain for one in found} == {True, False}
    entropies = [entropy for *_, entropy in expected["results"]]
    # OpenCV's versions cut an outlined object a little differently, in the old release too.
    np.testing.assert_allclose([one.entropy for one in found], entropies, atol=0.03)


def edited(name):
    manifest = Path(shutil.copytree(STORED / name, "bundle"), "manifest.yaml")
    manifest.write_text(manifest.read_text().replace("max_risk: 0.05", "max_risk: 0.01"))
    return load_bundle("bundle")


def test_an_edit_is_not_sealed_by_the_migration():
    bundle = edited("2")
    assert bundle.manifest.is_edited and bundle.model_id != recorded("2")["model_id"]


def test_an_edit_to_a_taught_bundles_limits_does_not_end_in_silence(warnings_logged):
    edited("3-taught")
    assert "edits to them end" in warnings_logged[0]


def test_a_taught_bundle_keeps_its_graphs_and_examples_and_gets_new_limits():
    folder = STORED / "3-taught"
    load_bundle(folder).save(Path("again"))
    model = uq_perception.load("again", backend="onnxruntime", finder="external")
    stored, examples = load_file(folder / "memory.safetensors"), examples_of(model.bundle)
    assert model.classes == ("1", "2", "10") and not model.bundle.manifest.is_edited
    assert model.bundle.files["classifier.onnx"] == (folder / "classifier.onnx").read_bytes()
    assert np.array_equal(examples.key, stored["examples.key"])
    assert examples.features * FEATURE_UNIT == pytest.approx(stored["examples.features"], abs=1e-3)
    assert model.bundle.model_id == load_bundle(folder).model_id != recorded("3-taught")["model_id"]
    found = [model.predict(image, [box])[0] for image, box in pictures_for_stored_bundles()]
    pairs = list(zip(found, recorded("3-taught")["results"], strict=True))
    assert all(one.uncertain for one, (_, was_uncertain, _) in pairs if was_uncertain)
    assert all(one.label == label for one, (label, was_uncertain, _) in pairs if not was_uncertain)
    lost = [one for one, (_, was_uncertain, _) in pairs if one.uncertain and not was_uncertain]
    assert len(lost) <= 1 and all(one.reasons == ("wrong_size",) for one in lost)
    if lost:
        pytest.xfail("sizes get 8% of room, not 25%, so one of the three accepted discs is refused")


def test_a_certificate_that_a_borrowed_finder_earned_does_not_cover_the_present_one():
    manifest = Path(shutil.copytree(STORED / "2", "bundle"), "manifest.yaml")
    manifest.write_text(manifest.read_text().replace("finder: whole-frame", "finder: learned"))
    assert "`learned, of stations`" in uq_perception.load("bundle").certificate_doubts[-1]


def test_a_migrated_bundle_gets_a_new_id_when_it_changes():
    bundle = load_bundle(STORED / "2")
    assert bundle.changed(colour=False).model_id != bundle.model_id


def test_a_fault_in_an_old_manifest_is_named():
    manifest = Path(shutil.copytree(STORED / "2", "bundle"), "manifest.yaml")
    manifest.write_text(manifest.read_text().replace("\nclasses:", "\nclases:"))
    with pytest.raises(UQError, match="did you mean 'classes'"):
        load_bundle("bundle")
