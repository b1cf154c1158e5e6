"""Each fixture was written by the release that had its format, with what that made of pictures."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from places import SUPPORT
from samples import pictures_for_stored_bundles

import uq_perception
from uq_perception.errors import UQError
from uq_perception.model.manifest import FORMAT_VERSION
from uq_perception.model.store import load_bundle

STORED = SUPPORT / "stored/bundles"
HEADS = {"1": "network", "2": "network", "2-duq": "kernel", "3": "network", "3-taught": "examples"}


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


@pytest.mark.parametrize("name", ["2", "3-taught"])
def test_an_edit_is_not_sealed_by_the_migration(name):
    manifest = Path(shutil.copytree(STORED / name, "bundle"), "manifest.yaml")
    manifest.write_text(manifest.read_text().replace("max_risk: 0.05", "max_risk: 0.01"))
    bundle = load_bundle("bundle")
    assert bundle.manifest.is_edited and bundle.model_id != recorded(name)["model_id"]


def test_a_certificate_that_a_borrowed_finder_earned_does_not_cover_the_present_one():
    (doubt,) = [
        d for d in uq_perception.load(STORED / "3-taught").certificate_doubts if "finder" in d
    ]
    assert "of stations" in doubt


def test_a_migrated_bundle_gets_a_new_id_when_it_changes():
    bundle = load_bundle(STORED / "2")
    assert bundle.changed(colour=False).model_id != bundle.model_id


def test_a_fault_in_an_old_manifest_is_named():
    manifest = Path(shutil.copytree(STORED / "2", "bundle"), "manifest.yaml")
    manifest.write_text(manifest.read_text().replace("\nclasses:", "\nclases:"))
    with pytest.raises(UQError, match="did you mean 'classes'"):
        load_bundle("bundle")
