"""A bundle in words: its classes, examples, limits and certificate, and where each came from."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from uq_perception.fitting.learning import examples_of, is_built_in
from uq_perception.fitting.summary import summary
from uq_perception.io.datasets.dataset import REFUSED
from uq_perception.model.likeness.cues import CUES
from uq_perception.model.manifest import Calibration, Precision
from uq_perception.model.store import Bundle
from uq_perception.perception.certificate import doubts_about_setup
from uq_perception.perception.settings import Settings


@dataclass(frozen=True)
class ClassDescription:
    name: str
    source: str  # built in, taught, both, or trained
    examples: int | None = None
    photos: int | None = None
    spread: float | None = None  # how far from its examples an object's features may lie
    diagonal_mm: tuple[float, float] | None = None

    def __str__(self) -> str:
        size = "{:.0f} to {:.0f} mm".format(*self.diagonal_mm) if self.diagonal_mm else ""
        numbers = "".join(f"{x or '':>10}" for x in (self.photos, self.examples, self.spread))
        return f"{self.source:21}{numbers}  {size}".rstrip()


@dataclass(frozen=True)
class Description:
    model_id: str
    method: str
    passes: int
    made_from: dict[str, Any]
    finder: str | None
    precisions: list[str]
    classes: list[ClassDescription]
    calibration: Calibration | None
    uncertified_because: list[str]  # with the settings that it was calibrated for

    def as_dict(self) -> dict[str, Any]:
        calibration = self.calibration and self.calibration.model_dump(mode="json")
        return asdict(self) | {
            "calibration": calibration,
            "certified": not self.uncertified_because,
        }

    def __str__(self) -> str:
        width = max(len(name) for name in ("Class", *(one.name for one in self.classes))) + 2
        sources = ", ".join(f"{what}: {name}" for what, name in self.made_from.items())
        lines = [
            f"{self.model_id}: {self.method} with {self.passes} passes, in "
            f"{', '.join(self.precisions)}. It has {self.finder or 'no finder of its own'}.",
            f"Made from: {sources or 'a network that was wrapped'}.",
            "",
            f"{'Class':{width}}{'From':21}{'Photos':>10}{'Examples':>10}{'Spread':>10}  Diagonal",
            *(f"{one.name:{width}}{one}" for one in self.classes),
            "",
        ]
        if self.calibration:
            lines += [f"The limits come from {self.calibration.data}.", summary(self.calibration)]
        doubts = "; ".join(self.uncertified_because)
        verdict = f"It is not certified: {doubts}." if doubts else "It is certified for that data."
        return "\n".join([*lines, verdict])


def describe(bundle: Bundle) -> Description:
    manifest, calibration = bundle.manifest, bundle.manifest.calibration
    finders = {"regions": "a finder that gives outlines"}
    settings = Settings(caution=calibration.goal.caution) if calibration else Settings()
    precision: Precision = "int8" if bundle.has_int8 else "fp32"
    return Description(
        bundle.model_id,
        manifest.method,
        manifest.passes,
        {key: manifest.training[key] for key in ("backbone", "data") if key in manifest.training},
        finders.get(manifest.finder.maps, "a finder that gives boxes") if manifest.finder else None,
        list(manifest.tolerances),
        _classes(bundle),
        calibration,
        doubts_about_setup(
            manifest, settings, precision, calibration.finder if calibration else None
        ),
    )


def _classes(bundle: Bundle) -> list[ClassDescription]:
    manifest, sizes = bundle.manifest, bundle.manifest.size.ranges_mm
    if not manifest.is_teachable:
        return [ClassDescription(n, "trained", diagonal_mm=sizes.get(n)) for n in manifest.classes]
    examples, described = examples_of(bundle), []
    for name in dict.fromkeys([*manifest.classes, REFUSED]):
        if len(own := examples[examples.label == name]):
            kinds = {"built in" if is_ours else "taught" for is_ours in is_built_in(own)}
            boundary = manifest.likeness.boundaries.get(name) if manifest.likeness else None
            reach = boundary and CUES["features"].usual * math.exp(boundary.reach["features"])
            spread = round(reach, 2) if reach and name != REFUSED else None
            counts = len(own), len(np.unique(own.photo))
            source = " and ".join(sorted(kinds))
            described.append(ClassDescription(name, source, *counts, spread, sizes.get(name)))
    return described
