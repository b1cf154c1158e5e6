"""The public Python API."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from uq_perception.arrays import Array, Image
from uq_perception.errors import UQError
from uq_perception.io.text import validated
from uq_perception.model.store import load_bundle
from uq_perception.perception.detection import Detection, overview_of
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.placing import about_heights
from uq_perception.perception.settings import Settings
from uq_perception.robot.gate import is_graspable
from uq_perception.robot.grips import grip_from_frame
from uq_perception.robot.observations import Observation, ObservedFrame
from uq_perception.robot.settings import BehaviourSettings

if TYPE_CHECKING:
    import torch

logger = logging.getLogger(__name__)

_GENTLE_VIEWS = {"mirror": False, "degrees": 10.0}


def load(model: str | Path | None = None, **settings: Any) -> Perception:
    """Load a bundle: a folder or a shipped name, by default `general`. Needs neither torch nor ROS.

    The settings are `backend`, `precision`, `threads`, `finder`, `caution`, `region`,
    `table_plane`, `lens`, `rule`, `score`, `threshold` and `adaptive`, as for the node.
    """
    return Perception(load_bundle(model), validated(Settings, settings, "load()"))


class Grasp(NamedTuple):
    pose: Array  # 4 x 4, in the camera's optical frame: the fingers close along y, and z is up
    opening: float  # between them as they come down, in metres


def plan_grasp(
    detection: Detection, others: Iterable[Detection], max_opening: float = 0.085, **gripper: Any
) -> Grasp | None:
    """A grasp from above that is clear of all else, by the planner that `pick` uses.

    `others` are the rest of the same `predict`; `detection` itself may be among them. `gripper`
    takes the behaviour node's parameters, such as `finger_width`. A flagged object gets none.
    """
    if detection.table is None:
        raise UQError("a grasp needs a detection from `predict` with `depth`, or `table_plane`")
    stroke = {"gripper_stroke": (max_opening - gripper.get("gripper_gap", 0)) / 2}
    settings = validated(BehaviourSettings, stroke | gripper, "plan_grasp()")
    if detection.uncertain or not is_graspable(detection.label, settings):
        return None
    found = [detection, *(other for other in others if other is not detection)]
    objects, overview = tuple(map(Observation.of, found)), overview_of(detection.table, found)
    frame = ObservedFrame(0, "", True, objects, overview=overview, camera=np.eye(4))
    frame = frame.with_heights(settings.heights)
    if frame.objects[0].lacks_height:
        logger.warning("%s", about_heights([detection.label]))
    grip = grip_from_frame(frame, 0, settings)
    return grip and Grasp(*grip)


def teach(
    data: str | Path | Sequence[str | Path] = (),
    *more: str | Path,
    out: str | Path,
    model: str | Path | None = None,
    forget: str | Sequence[str] = (),
    fresh: bool = False,
    replace: bool = False,
    frame_width_mm: float | None = None,
    tune: bool = False,
    heights_mm: Mapping[str, float] | None = None,
    table_plane: Sequence[float] = (),
    lens: Sequence[float] = (),
    backend: str = "auto",
    threads: int = 0,
) -> Path:
    """Write a bundle that also knows the objects in `data`, as the `teach` command does.

    `data` is one dataset's folder, or several. It starts from `model`; without that, from `out`
    if it is a bundle, or else from `general`; with `fresh`, it starts with no classes, and it
    needs `replace` wherever `out` would lose lessons. `tune` also trains the finder on `data`,
    and needs torch. `table_plane` and `lens` are of the camera that took the photos, as for `load`.
    What the photos say of each class is logged.
    """
    from uq_perception.fitting.teach import Request
    from uq_perception.fitting.teach import teach as carry_out

    tuner = None
    if tune:
        try:
            from uq_perception.training.finder.tuning import tune as tune_finder

            tuner = tune_finder
        except ModuleNotFoundError as error:
            raise UQError(f"tuning needs {error.name}; run: pip install torch onnx") from None
    folders = [*([data] if isinstance(data, str | Path) else data), *more]
    given = {"backend": backend, "threads": threads, "table_plane": table_plane, "lens": lens}
    settings = validated(Settings, given, "teach()")
    names = [forget] if isinstance(forget, str) else list(forget)
    paths, start = list(map(Path, folders)), str(model) if model else None
    request = Request(
        paths,
        None,
        Path(out),
        start,
        names,
        fresh,
        replace,
        frame_width_mm,
        tuner,
        settings,
        heights_mm or {},
    )
    logger.info("%s", carry_out(request).report)
    return Path(out)


def wrap(
    network: "torch.nn.Module",
    *,
    classes: Sequence[str],
    images: str | Path | Sequence[tuple[Image, str]],
    out: str | Path,
    size: int,
    mean: Sequence[float] = (0.0, 0.0, 0.0),
    std: Sequence[float] = (1.0, 1.0, 1.0),
    passes: int = 15,
    views: Mapping[str, float] | None = None,
    max_risk: float = 0.05,
    confidence: float = 0.9,
    int8: bool = False,
    replace: bool = False,
) -> Path:
    """Write a calibrated bundle for a trained network, which is neither changed nor retrained.

    The network maps batch x channels x `size` x `size` RGB images, scaled to 0..1 and normalised
    by `mean` and `std`, to logits in the order of `classes`. `images` is a dataset's folder, or
    pairs of an image and its class; the network should not have been trained on them.
    """
    from uq_perception.fitting.saving import check_nothing_lost, check_out
    from uq_perception.training.own_network import bundle_network
    from uq_perception.training.recipe import Recipe

    check_out(Path(out))
    check_nothing_lost(Path(out), None, replace)
    settings = {
        "crop": {"size": size, "window": "box"},
        "passes": passes,
        "views": {**_GENTLE_VIEWS, **(views or {})},
        "goal": {"max_risk": max_risk, "confidence": confidence},
        "int8": int8,
        "same_shape": (),
    }
    recipe = validated(Recipe, settings, "wrap()")
    names = [str(name) for name in classes]
    bundle_network(network, names, images, recipe, mean, std).save(Path(out))
    return Path(out)
