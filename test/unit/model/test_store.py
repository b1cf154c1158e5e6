import errno
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import uq_perception
from uq_perception.engine.engine import Engine
from uq_perception.errors import BackendUnavailableError, UQError
from uq_perception.io.files import shipped
from uq_perception.model.store import REFERENCE, load_bundle


@pytest.fixture
def copied(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "bundle")


def edit(folder, old, new):
    path = folder / "manifest.yaml"
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda b: (b / "memory.safetensors").unlink(), "memory.safetensors is missing"),
        (lambda b: (b / "classifier.onnx").write_bytes(b"x"), "classifier.onnx was altered"),
        (lambda b: edit(b, "format_version: 5", "format_version: 6"), "format_version 6"),
        (lambda b: edit(b, "\nclasses:", "\nclases:"), "did you mean 'classes'"),
        (lambda b: (b / "manifest.yaml").unlink(), "not a bundle"),
    ],
)
def test_a_damaged_bundle_is_refused_by_name(copied, damage, said):
    damage(copied)
    with pytest.raises(UQError, match=said):
        load_bundle(copied)


def test_a_manifest_saved_on_windows_is_the_same_bundle(copied, tiny):
    path = copied / "manifest.yaml"
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert load_bundle(copied).model_id == load_bundle(tiny).model_id


def test_a_full_disk_leaves_the_earlier_bundle(copied, tmp_path, monkeypatch):
    before = load_bundle(copied)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", full)
    with pytest.raises(OSError, match="No space"):
        before.changed(method="other").save(copied)
    assert load_bundle(copied) == before
    assert list(tmp_path.iterdir()) == [copied]


def test_saving_keeps_a_users_files_and_other_folders(copied, tmp_path):
    (copied / "MODEL_CARD.md").write_text("mine")
    load_bundle(copied).changed(method="other").save(copied)
    assert load_bundle(copied).manifest.method == "other"
    assert (copied / "MODEL_CARD.md").read_text() == "mine"
    with pytest.raises(UQError, match="not a bundle"):
        load_bundle(copied).save(tmp_path)


@pytest.mark.parametrize(("name", "megabytes"), [("general", 70), ("stations", 25), ("sim", 15)])
def test_shipped_bundles_are_small_and_certified(name, megabytes):
    files = shipped(f"models/{name}").iterdir()
    assert sum(file.stat().st_size for file in files) <= megabytes * 1e6
    manifest = load_bundle(name).manifest
    fitted = manifest.calibration.thresholds
    assert {t.precision for t in fitted} >= {"fp32", "fp16"} and not manifest.is_edited
    assert all(t.certificate.certified for t in fitted)


def test_general_is_the_default_and_sim_borrows_its_graphs_until_it_is_saved():
    general, sim = load_bundle(), load_bundle("sim")
    assert general.manifest.is_teachable and not list(shipped("models/sim").glob("*.onnx"))
    assert sim.files["classifier.onnx"] == general.files["classifier.onnx"]
    sim.save(Path("copy"))
    assert Path("copy/classifier.onnx").exists() and load_bundle("copy").model_id == sim.model_id
    assert load_bundle("copy").manifest.network_of is None


@pytest.mark.parametrize("backend", ["openvino", "onnxruntime"])
def test_fp32_matches_pytorch_and_passes_differ(backend):
    pytest.importorskip("torch")
    from uq_perception.training.bundling import rebuild
    from uq_perception.training.export import run_module

    bundle = load_bundle("stations")
    inputs = {"crops": bundle.arrays(REFERENCE)["classifier.crops"], "passes": np.int32([14, 0, 3])}
    engine = Engine(bundle, backend, "fp32")
    found = engine.classify(**inputs)
    reference = rebuild(bundle)
    reference.shares_stems = False  # or it would take only whole views
    for name, expected in run_module(reference, inputs).items():
        np.testing.assert_allclose(found[name], expected, atol=1e-4, rtol=0)
    assert np.abs(np.diff(found["features"], axis=1)).max(axis=2).min() > 0.01
    alone = engine.classify(inputs["crops"][2:3], np.array([3]))["probabilities"]
    np.testing.assert_allclose(alone[0, 0], found["probabilities"][2, 2], atol=1e-5)


def test_a_program_that_flushes_denormals_gets_the_same_answer():
    torch = pytest.importorskip("torch")
    image = load_bundle("stations").arrays(REFERENCE)["classifier.crops"][0]
    expected = uq_perception.load("stations", backend="openvino").classify(image)
    assert torch.set_flush_denormal(True)
    try:
        found = uq_perception.load("stations", backend="openvino").classify(image)
    finally:
        torch.set_flush_denormal(False)
    assert found.probabilities == pytest.approx(expected.probabilities, abs=1e-6)


def test_a_backend_that_cannot_run_says_why(monkeypatch):
    monkeypatch.setitem(sys.modules, "pycuda.driver", None)
    with pytest.raises(BackendUnavailableError, match="pip install pycuda"):
        uq_perception.load("stations", backend="tensorrt")
    with pytest.raises(BackendUnavailableError, match="not fp16"):
        uq_perception.load("stations", backend="openvino", precision="fp16")


def test_a_precision_that_was_never_calibrated_is_warned_of(warnings_logged):
    bundle = load_bundle("stations")
    calibration = bundle.manifest.calibration
    kept = tuple(t for t in calibration.thresholds if t.precision == "fp32")
    bundle.changed(calibration=calibration.model_copy(update={"thresholds": kept})).save(Path("b"))
    uq_perception.load("b", backend="cpu", precision="int8")
    assert "never calibrated in int8" in warnings_logged[0]


def test_running_needs_no_torch_and_no_ros_and_loads_no_telemetry():
    program = """
import sys, numpy, uq_perception
uq_perception.load("stations", backend="openvino").predict(numpy.zeros((48, 64, 3), "uint8"))
print(sorted({"torch", "rclpy", "openvino_telemetry", "onnx"} & set(sys.modules)))"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60
    )
    assert done.stdout == "[]\n", done.stderr


def test_a_manifest_that_does_not_fit_its_graph_is_refused(copied):
    bundle = load_bundle(copied)
    crop = bundle.manifest.crop
    bundle.changed(crop=crop.model_copy(update={"size": crop.size * 2})).save(copied)
    with pytest.raises(UQError, match=f"crop.size is {crop.size * 2}, but the graph was made for"):
        load_bundle(copied)
