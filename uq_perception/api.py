"""The public Python API."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from uq_perception.arrays import Image
from uq_perception.io.text import validated
from uq_perception.model.store import check_replaceable, load_bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings

if TYPE_CHECKING:
    import torch

logger = logging.getLogger(__name__)

_GENTLE_VIEWS = {"mirror": False, "degrees": 10.0}


def load(model: str | Path | None = None, **settings: Any) -> Perception:
    """Load a bundle: a folder or a shipped name, by default `general`. Needs neither torch nor ROS.

    The settings are `backend`, `precision`, `threads`, `finder`, `caution`, `rule`, `score`,
    `threshold` and `adaptive`, as for the node.
    """
    return Perception(load_bundle(model), validated(Settings, settings, "load()"))


def teach(
    data: str | Path | Sequence[str | Path] = (),
    *more: str | Path,
    out: str | Path,
    model: str | Path | None = None,
    forget: str | Sequence[str] = (),
    fresh: bool = False,
    replace: bool = False,
    frame_width_mm: float | None = None,
    backend: str = "auto",
    threads: int = 0,
) -> Path:
    """Write a bundle that also knows the objects in `data`, as the `teach` command does.

    `data` is one dataset's folder, or several. It starts from `model`; without that, from `out`
    if it is a bundle, or else from `general`; with `fresh`, it starts with no classes, and needs
    `replace` if `out` would lose lessons. What the photos say of each class is logged.
    """
    from uq_perception.fitting.teach import teach_into

    folders = [*([data] if isinstance(data, str | Path) else data), *more]
    settings = validated(Settings, {"backend": backend, "threads": threads}, "teach()")
    names = [forget] if isinstance(forget, str) else list(forget)
    report = teach_into(
        Path(out), list(map(Path, folders)), model, names, frame_width_mm, settings, fresh, replace
    )
    logger.info("%s", report)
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
) -> Path:
    """Write a calibrated bundle for a trained network, which is neither changed nor retrained.

    The network maps batch x channels x `size` x `size` RGB images, scaled to 0..1 and normalised
    by `mean` and `std`, to logits in the order of `classes`. `images` is a dataset's folder, or
    pairs of an image and its class; the network should not have been trained on them.
    """
    from uq_perception.training.own_network import bundle_network
    from uq_perception.training.recipe import Recipe

    check_replaceable(Path(out))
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
