"""The training runs behind `general`. Each has its own checkpoint, and can run by itself."""

from pathlib import Path

from tools.general.clutter import Clutter
from tools.general.finder import SPEC, RegionFinder
from tools.general.outliner import CloseUps, Outliner, outline_loss
from uq_perception.synthesis.frames import Frames
from uq_perception.training.finder.graph import FinderNetwork
from uq_perception.training.finder.muon import Muon
from uq_perception.training.finder.targets import FinderExamples, finder_loss
from uq_perception.training.loop import Run
from uq_perception.training.recipe import Schedule

FINDER = Schedule(epochs=76, epoch_size=1200, batch_size=12, learning_rate=2.5e-3)
FURTHER = Schedule(epochs=60, epoch_size=1200, batch_size=12, learning_rate=6e-4, weight_decay=0)
OUTLINER = Schedule(
    epochs=27, epoch_size=1920, batch_size=16, learning_rate=2e-3, weight_decay=0.02
)


def finder_run(frames: Frames, folder: Path) -> Run:
    parts = RegionFinder, finder_loss, FinderExamples(frames.draw, SPEC), FINDER
    return Run("finder", *parts, (0,), folder / "finder.pt", 1, False, Muon, steady_norms_from=0.62)


def further_run(graph: bytes, frames: Frames, folder: Path) -> Run:
    parts = lambda: FinderNetwork(graph), finder_loss, FinderExamples(frames.draw, SPEC), FURTHER
    return Run("finder", *parts, (2,), folder / "further.pt", make_optimiser=Muon)


def outliner_run(clutter: Clutter, folder: Path) -> Run:
    parts = Outliner, outline_loss, CloseUps(clutter), OUTLINER
    return Run("outliner", *parts, (1,), folder / "outliner.pt", mixed_precision=False)
