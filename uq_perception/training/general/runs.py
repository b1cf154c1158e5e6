"""The two training runs behind `general`. Each has its own checkpoint, and can run by itself."""

from pathlib import Path

from uq_perception.synthesis.clutter import Clutter
from uq_perception.training.general.finder import ClutteredFrames, VotingFinder, voting_loss
from uq_perception.training.general.outliner import CloseUps, Outliner, outline_loss
from uq_perception.training.loop import Run
from uq_perception.training.recipe import Schedule

FINDER = Schedule(epochs=44, epoch_size=800, batch_size=8, learning_rate=1.5e-3, weight_decay=0.02)
OUTLINER = Schedule(epochs=27, epoch_size=1920, batch_size=16, learning_rate=2e-3, weight_decay=0.02)


def runs(clutter: Clutter, folder: Path) -> dict[str, Run]:
    parts = {
        "finder": (VotingFinder, voting_loss, ClutteredFrames(clutter), FINDER),
        "outliner": (Outliner, outline_loss, CloseUps(clutter), OUTLINER),
    }
    return {
        name: Run(name, *part, (seed,), folder / f"{name}.pt", mixed_precision=False)
        for seed, (name, part) in enumerate(parts.items())
    }
