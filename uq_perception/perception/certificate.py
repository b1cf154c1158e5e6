"""Whether the risk bound holds for what is really running. Nothing else decides `certified`."""

from uq_perception.errors import listed
from uq_perception.flag.passes import early_stops
from uq_perception.model.manifest import Manifest, Precision, Thresholds
from uq_perception.perception.settings import Settings

_CURE = "run `uq-perception calibrate`"


def schedule_of(manifest: Manifest, settings: Settings) -> tuple[int, ...]:
    adaptive = settings.adaptive and settings.rule != "rank-histogram"  # which needs all passes
    passes = manifest.passes
    return early_stops(passes, manifest.passes_per_view) if adaptive else (passes,)


def thresholds_for(manifest: Manifest, settings: Settings, precision: Precision) -> Thresholds:
    """Those of this precision and schedule, or else the nearest."""
    assert manifest.calibration
    schedule = schedule_of(manifest, settings)
    return max(
        manifest.calibration.thresholds,
        key=lambda t: (t.schedule == schedule, t.precision == precision, t.precision == "fp32"),
    )


def doubts_about_setup(
    manifest: Manifest, settings: Settings, precision: Precision, finder: str | None = None
) -> list[str]:
    """Why the bundle's certificate does not cover these settings; empty if it does."""
    calibration, finder = manifest.calibration, finder or settings.finder
    if calibration is None:
        return [f"the bundle has no thresholds; {_CURE}"]
    fitted, schedule = (
        thresholds_for(manifest, settings, precision),
        schedule_of(manifest, settings),
    )
    checks = (
        (manifest.is_edited, f"manifest.yaml was edited after calibration; restore it, or {_CURE}"),
        (settings.rule != "risk-bound", f"the rule is `{settings.rule}`, not `risk-bound`"),
        (
            settings.caution != calibration.goal.caution,
            f"`caution` is {settings.caution}, and calibration had {calibration.goal.caution}",
        ),
        (
            (fitted.precision, fitted.schedule) != (precision, schedule),
            f"the bundle was never calibrated in {precision} with passes {list(schedule)}, so the "
            f"thresholds for {fitted.precision} stand in; {_CURE} on this machine",
        ),
        (
            fitted.emulated,
            f"the FP16 thresholds come from an FP16 run on a CPU; {_CURE} on this GPU",
        ),
        (
            not fitted.certificate.certified,
            f"its validation images did not prove the bound; {_CURE} to see what would"
            if fitted.certificate.images or not manifest.is_teachable
            else f"it was taught, and no new images have tested it since; {_CURE} on some",
        ),
        (
            finder != calibration.finder,
            f"the finder is `{finder}`, and calibration had `{calibration.finder}`",
        ),
    )
    return [doubt for applies, doubt in checks if applies]


def doubts_about_frames(
    manifest: Manifest,
    *,
    cameras: set[str],
    has_depth: bool,
    scale_is_doubted: bool,
    has_drifted: bool,
) -> list[str]:
    """Why it does not cover the frames that are coming in."""
    conditions = manifest.conditions
    uses_depth, unseen = manifest.size.uses_depth, sorted(cameras - set(conditions.cameras))
    checks = (
        (
            bool(conditions.cameras and unseen),
            f"calibration saw no camera of {listed(unseen)} pixels; `capture` some, and {_CURE}",
        ),
        (
            uses_depth and has_depth and not conditions.depth,
            f"depth now sets sizes, and calibration had none; `capture` with depth, and {_CURE}",
        ),
        (uses_depth and conditions.depth and not has_depth, "calibration had depth, and now none"),
        (scale_is_doubted, "the scale is not the calibrated one"),
        (has_drifted, "the objects no longer look as they did at calibration"),
    )
    return [doubt for applies, doubt in checks if applies]


def cure_for_drift(manifest: Manifest) -> str:
    """`calibrate` adds no examples to a taught bundle, so it would only silence the warning."""
    command = "teach" if manifest.is_teachable else "calibrate"
    return f"label some of these frames with `uq-perception capture`, and run `{command}` on them"
