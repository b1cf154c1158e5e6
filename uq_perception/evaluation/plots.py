"""The report's figures, as inline SVG. Each method keeps its colour across them."""

import io
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from uq_perception.evaluation import metrics
from uq_perception.evaluation.result import Result

_STYLE = {
    "svg.fonttype": "none",
    "font.family": "sans-serif",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "path.simplify_threshold": 0.5,
}
_PALETTE = [*colormaps["tab10"](np.arange(10)).tolist(), [0, 0, 0, 1]]
_FEWEST_IN_BIN = 4.5  # fewer objects would only draw noise
_UNKNOWN, _RIGHT, _WRONG = "#777777", "#1f77b4", "#d62728"


def curves(results: Sequence[Result]) -> list[str]:
    """One line for each result, in each of the figures that the data allows."""
    plots = [
        _lines(results, _reliability, "Reliability", "confidence", "accuracy", diagonal=True),
        _lines(results, _risk, "Risk and coverage", "share taken, surest first", "share wrong"),
        _lines(results, _caught, "Cumulative rank histogram", "scaled score", "share of errors"),
    ]
    if any(len(trial.seen) for trial in results[0].unknown):
        title = "Rejection from known and unknown"
        plots.append(_lines(results, _rejection, title, "share rejected by novelty", "accuracy"))
    if results[0].defect:
        labels = "Inspection", "share sent to a person", "share of defects missed"
        plots.append(_lines(results, Result.inspection_curve, *labels))
    return plots


def rank_histogram(result: Result) -> str:
    known, right = result.known.seen.known, result.known.right
    doubt = result.doubt(result.known)
    groups = {_RIGHT: ("right", doubt[right]), _WRONG: ("wrong", doubt[known & ~right])}
    if result.unknown:
        groups[_UNKNOWN] = "unknown", np.concatenate([result.doubt(t) for t in result.unknown])

    def draw(axes: Axes) -> None:
        edges = np.linspace(0, 1, metrics.RANK_BINS + 1)
        for colour, (label, values) in groups.items():
            counts = metrics.rank_histogram(values, *_range(result))
            axes.stairs(counts, edges, fill=True, alpha=0.6, color=colour, label=label)
        axes.set(title=result.name, xlabel=f"scaled {result.flag.score}", ylabel="objects")
        axes.set_yscale("symlog", linthresh=1)
        axes.legend(frameon=False, ncols=3, loc="upper center", columnspacing=1, handlelength=1)

    return _svg(draw, 3.6, 2.4)


def _range(result: Result) -> tuple[float, float]:
    return result.thresholds.score_ranges[result.flag.score]


def _reliability(result: Result) -> metrics.Curve:
    confidence, accuracy, share = result.reliability()
    telling = share * result.known.seen.known.sum() >= _FEWEST_IN_BIN
    return metrics.Curve(confidence[telling], accuracy[telling])


def _risk(result: Result) -> metrics.Curve:
    known = result.known.seen.known
    return metrics.risk_coverage(result.doubt(result.known)[known], ~result.known.right[known])


def _caught(result: Result) -> metrics.Curve:
    errors = result.doubt(result.known)[result.known.seen.known & ~result.known.right]
    counts = metrics.rank_histogram(errors, *_range(result))
    edges = np.linspace(0, 1, metrics.RANK_BINS + 1)[1:]
    return metrics.Curve(edges, np.cumsum(counts) / max(len(errors), 1))


def _rejection(result: Result) -> metrics.Curve:
    trial, known = result.known, result.known.seen.known
    unknown = np.concatenate([other.scores.novelty for other in result.unknown])
    return metrics.rejection_curve(trial.scores.novelty[known], ~trial.right[known], unknown)


def _lines(
    results: Sequence[Result],
    curve: Callable[[Result], metrics.Curve],
    title: str,
    x: str,
    y: str,
    diagonal: bool = False,
) -> str:
    def draw(axes: Axes) -> None:
        if diagonal:
            axes.plot([0, 1], [0, 1], ":", color=_UNKNOWN)
        for index, result in enumerate(results):
            colour = _PALETTE[index % len(_PALETTE)]
            axes.plot(*curve(result), ".-" if diagonal else "-", color=colour, label=result.method)
        axes.set(title=title, xlabel=x, ylabel=y)
        axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))

    return _svg(draw, 5.5, 3.2)


def _svg(draw: Callable[[Axes], None], width: float, height: float) -> str:
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure((width, height), layout="constrained")
        draw(figure.add_subplot())
        text = io.StringIO()
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
        )
    svg = text.getvalue()
    return svg[svg.index("<svg") :]
