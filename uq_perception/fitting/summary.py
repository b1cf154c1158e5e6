"""A calibration in words."""

from uq_perception.flag.risk import upper_bound
from uq_perception.model.manifest import Calibration, Thresholds


def summary(calibration: Calibration) -> str:
    """A line for each set of thresholds: certified, or what it would take."""
    goal = calibration.goal
    lines = [
        f"Asked: at most {goal.max_risk:.1%} of accepted objects wrong, "
        f"with {goal.confidence:.0%} confidence. Finder: {calibration.finder}. "
        f"Caution: {goal.caution}."
    ]
    for fitted in calibration.thresholds:
        proof, passes = fitted.certificate, "/".join(map(str, fitted.schedule))
        lines.append(
            f"  {fitted.precision}, passes {passes}: {goal.score} <= {fitted.score:.3g}, "
            f"novelty <= {fitted.novelty:.3g}; {proof.wrong} of {proof.accepted} accepted "
            f"are wrong; {_verdict(fitted)}"
        )
        if proof.untaught:
            most = upper_bound(proof.untaught_accepted, proof.untaught, goal.confidence)
            lines.append(
                f"    {proof.untaught_accepted} of {proof.untaught} untaught objects are accepted, "
                f"so of such objects at most {most:.1%} will be"
            )
    return "\n".join(lines)


def _verdict(fitted: Thresholds) -> str:
    proof = fitted.certificate
    if proof.certified:
        return (
            "met in FP16 on this CPU, which is no proof for a GPU"
            if fitted.emulated
            else "certified"
        )
    if not proof.images:
        return "UNCERTIFIED; no validation image is new: add some that show other arrangements"
    if proof.more_images:
        return f"UNCERTIFIED; about {proof.more_images} more validation images would do"
    return "UNCERTIFIED; more images will not do: train on them, or raise --max-risk"
