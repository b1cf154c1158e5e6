"""The two training runs behind `general`. Each has its own checkpoint, and can run by itself."""

from functools import partial
from pathlib import Path

from tools.general.clutter import Clutter
from tools.general.finder import ClutteredFrames, VotingFinder, voting_loss
from tools.general.outliner import CloseUps, Outliner, outline_loss
from uq_perception.training.loop import Run
from uq_perception.training.recipe import Schedule

FINDER = Schedule(epochs=44, epoch_size=800, batch_size=8, learning_rate=1.5e-3, weight_decay=0.02)
OUTLINER = Schedule(
    epochs=27, epoch_size=1920, batch_size=16, learning_rate=2e-3, weight_decay=0.02
)


def runs(clutter: Clutter, folder: Path) -> dict[str, Run]:
    frames, close_ups = ClutteredFrames(clutter), CloseUps(clutter)
    run = partial(Run, mixed_precision=False)
    both = (
        run("finder", VotingFinder, voting_loss, frames, FINDER, (0,), folder / "finder.pt"),
        run("outliner", Outliner, outline_loss, close_ups, OUTLINER, (1,), folder / "outliner.pt"),
    )
    return {one.name: one for one in both}
