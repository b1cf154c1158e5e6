"""Makes the `sim` bundle: `general`, taught the simulator's parts in place of its own classes."""

import argparse
import logging
import tempfile
from pathlib import Path

from uq_perception.fitting.calibrate import calibrate
from uq_perception.fitting.features import packed
from uq_perception.fitting.learning import learn
from uq_perception.fitting.lessons.offers import examples_in, of_scenes
from uq_perception.fitting.reading import PhotoReader
from uq_perception.fitting.summary import summary
from uq_perception.io.datasets.dataset import REFUSED, Dataset
from uq_perception.io.datasets.loading import load_dataset
from uq_perception.model.likeness.examples import Examples
from uq_perception.model.manifest import CalibrationGoal
from uq_perception.model.store import MANIFEST, MEMORY, as_yaml, check_replaceable, load_bundle
from uq_perception.perception.settings import Settings
from uq_perception.sim.dataset import render_dataset
from uq_perception.sim.episode import demo_episode

_LESSON_TABLES, _LESSON_SEED = 50, 1000
_DEMO_TABLES, _DEMO_SEED = 14, 3000  # with the demo's surface and light, as at a team's own venue
_PROOF_TABLES, _PROOF_SEED = 16, 2000


def _rendered(folder: Path, tables: int, seed: int, look: int | None = None) -> Dataset:
    render_dataset(folder, tables, seed, look)
    return load_dataset(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("models/sim"))
    out = parser.parse_args().out
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    check_replaceable(out)
    general = load_bundle("general")
    with tempfile.TemporaryDirectory() as folder:
        lessons = [
            _rendered(Path(folder, "anywhere"), _LESSON_TABLES, _LESSON_SEED),
            _rendered(Path(folder, "venue"), _DEMO_TABLES, _DEMO_SEED, demo_episode().look),
        ]
        as_it_runs = PhotoReader(general, Settings(backend="cpu", finder="depth"))
        scenes = [
            x for dataset in lessons for split in ("train", "val") for x in dataset.splits[split]
        ]
        parts = (x for x in of_scenes(scenes, as_it_runs, None, None) if x.label != REFUSED)
        examples = Examples.joined(examples_in(parts, as_it_runs))
        # These are the league's parts, so they keep what `general` states of them.
        classes = tuple(dict.fromkeys(examples.label.tolist()))
        memory = {MEMORY: packed(examples.packed(classes))}
        bundle = learn(general.changed(memory, classes=classes, calibration=None)).bundle
        proof = _rendered(Path(folder, "simulator"), _PROOF_TABLES, _PROOF_SEED)
        tables = {"val": [*proof.splits["train"], *proof.splits["val"]]}
        proof = Dataset(proof.name, proof.classes, proof.has_scenes, tables)
        bundle = calibrate(bundle, proof, CalibrationGoal(), finder="depth", may_widen=False)
    bundle.save(out)
    for name, checksum in bundle.checksums.items():
        if checksum == general.checksums.get(name):
            (out / name).unlink()
    borrowing = {"files": bundle.checksums, "network_of": "general"}
    (out / MANIFEST).write_text(as_yaml(bundle.manifest.model_copy(update=borrowing)), "utf-8")
    assert bundle.manifest.calibration
    print(summary(bundle.manifest.calibration))


if __name__ == "__main__":
    main()
