import itertools
import logging
import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from uq_perception.arrays import Image
from uq_perception.cli import options as shared
from uq_perception.engine.backend import Backend
from uq_perception.engine.engine import Engine
from uq_perception.engine.selection import BACKENDS, choose_backend, precisions_of
from uq_perception.errors import BackendUnavailableError, UQError
from uq_perception.geometry.resampling import resize
from uq_perception.io.recordings.paths import open_frames
from uq_perception.model.store import Bundle, load_bundle
from uq_perception.perception.pipeline import Perception
from uq_perception.perception.settings import Settings
from uq_perception.synthesis import decoys, sprites, textures

logger = logging.getLogger(__name__)

_STAGES = ("find", "crop", "classify", "report", "total")
_WARM_UP = 5


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path",
        metavar="PATH",
        type=Path,
        nargs="?",
        help="your own frames; default: generated ones",
    )
    parser.add_argument(
        "--frames", type=shared.at_least(1), default=30, help="how many to time (default: 30)"
    )
    shared.add_topic(parser)
    shared.add_settings(parser)
    shared.add_json(parser)


def run(options: Namespace) -> None:
    bundle, settings = load_bundle(options.model), shared.settings_of(options)
    if options.path:
        frames = itertools.islice(open_frames(options.path, options.topic), options.frames)
        # Too few frames are repeated, or there would be no percentiles.
        repeated = itertools.cycle([frame.decode() for frame in frames])
        images = list(itertools.islice(repeated, options.frames))
    else:
        logger.info("generated objects are unknowns, and take few passes: give PATH for your own")
        images = _generated(options.frames)
    rows = [
        _measure(bundle, settings.model_copy(update={"adaptive": adaptive}), engine, images)
        for engine in _engines(bundle, settings)
        for adaptive in ((True, False) if options.adaptive is None else (options.adaptive,))
    ]
    if not rows:
        raise UQError(f"no backend here runs {settings.precision}; choose another precision")
    if options.json:
        shared.print_json(rows)
        return
    print(
        f"Milliseconds a frame, p50 / p95; {rows[0]['objects']:.1f} objects in a frame on average"
    )
    print(f"{'backend':19}{'passes':>7}" + "".join(f"{stage:>15}" for stage in _STAGES))
    for row in rows:
        cells = (f"{row[stage]['p50']:.1f} / {row[stage]['p95']:.1f}" for stage in _STAGES)
        name = f"{row['backend']} {row['precision']}"
        print(f"{name:19}{row['mean_passes']:7.1f}" + "".join(f"{cell:>15}" for cell in cells))


def _engines(bundle: Bundle, settings: Settings) -> Iterator[Engine]:
    for backend in _backends(settings.backend):
        for precision in precisions_of(backend, bundle):
            if settings.precision in ("auto", precision):
                engine = Engine(bundle, backend, precision, settings.threads)
                yield engine
                engine.close()


def _backends(wanted: str) -> Iterator[Backend]:
    if wanted != "auto":
        yield choose_backend(wanted)
        return
    for name, backend in BACKENDS.items():
        try:
            yield backend()
        except BackendUnavailableError as error:
            logger.info("skipping %s: %s", name, error)


def _measure(
    bundle: Bundle, settings: Settings, engine: Engine, images: Sequence[Image]
) -> dict[str, Any]:
    perception = Perception(bundle, settings, engine)
    for image in images[:_WARM_UP]:
        perception.detect(image)
    times, passes = defaultdict(list), []
    for image in images:
        start = time.perf_counter()
        passes += [found.passes_used for found in perception.detect(image)]
        taken = {**perception.stage_ms, "total": (time.perf_counter() - start) * 1000}
        for stage in _STAGES:
            times[stage].append(taken.get(stage, 0.0))
    return {
        "backend": engine.backend.name,
        "precision": engine.precision,
        "adaptive": settings.adaptive,
        "objects": len(passes) / len(images),
        "mean_passes": float(np.mean(passes or [0])),
        **{s: {f"p{q}": float(np.percentile(times[s], q)) for q in (50, 95)} for s in _STAGES},
    }


def _generated(count: int) -> list[Image]:
    rng = np.random.default_rng(0)
    images = [resize(textures.plain(rng, 160), 640, 480) for _ in range(count)]
    for image, centre in itertools.product(images, [(140, 130), (470, 170), (300, 350)]):
        sprites.paste(image, decoys.invented(rng), centre, rng)
    return images
