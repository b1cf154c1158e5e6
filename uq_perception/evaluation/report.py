"""Writes results as one self-contained HTML page, with JSON and CSV beside it."""

import base64
import csv
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import jinja2

from uq_perception.arrays import Image
from uq_perception.evaluation import plots
from uq_perception.evaluation.changes import Comparison
from uq_perception.evaluation.rate import Rate
from uq_perception.evaluation.result import FLAGGED, NOT_FOUND, Result, flattened, plain
from uq_perception.evaluation.verdict import sentences
from uq_perception.io.files import atomic_file
from uq_perception.io.outputs import check_output

_COLUMNS = {
    "accuracy": "Accuracy",
    "nll": "NLL",
    "ece": "ECE",
    "aurc": "AURC",
    "errors_caught": "Errors caught",
    "correct_flagged": "Correct flagged",
    "coverage": "Coverage",
    "wrong_accepts": "Wrong accepts",
    "defects_missed": "Defects missed",
    "sent_to_person": "Sent to a person",
    "ms_per_object": "ms per object",
}
# By which a file is known for an earlier report.
_STARTS = {
    "report.json": b'\n "recommendation": "',
    "report.csv": b"\xef\xbb\xbfmethod,passes,",
    "report.html": b"<title>Uncertainty on ",
}


def check_report_folder(folder: Path) -> None:
    for name, start in _STARTS.items():
        check_output(folder / name, start)


def write_report(
    folder: Path, dataset: str, results: Sequence[Result], comparison: Comparison | None = None
) -> Path:
    """Images that nobody has labelled give no results, and only a comparison."""
    best, advice = recommend(results) if results else (None, "")
    verdict = sentences(best) if best else []
    content = {"dataset": dataset, "recommendation": advice, "verdict": verdict}
    with atomic_file(folder / "report.json") as scratch:
        rows = [plain(result.figures) for result in results]
        changes = {"against": comparison.as_dict()} if comparison else {}
        scratch.write_text(json.dumps({**content, "results": rows, **changes}, indent=1))
    (folder / "report.csv").unlink(missing_ok=True)
    if results:
        with atomic_file(folder / "report.csv") as scratch:
            _write_csv(scratch, results)
    parts = _parts(results, best) if best else {}
    with atomic_file(folder / "report.html") as scratch:
        scratch.write_text(_template().render(content | parts, comparison=comparison), "utf-8")
    return folder / "report.html"


def recommend(results: Sequence[Result]) -> tuple[Result, str]:
    """The most useful result, where an object wrongly taken costs as much as one rightly taken
    earns: the rulebook's rate. Within a point of the best, the fastest wins."""

    def worth(result: Result) -> float:
        coverage, wrong = result.figures["coverage"], result.figures["wrong_accepts"]
        passed = 1 - result.refused.count / result.refused.total if result.unknown else 0.0
        return float((coverage.count - wrong.count) / max(coverage.total, 1) - passed)

    eligible = [result for result in results if result.figures["certified"]] or results
    close = [result for result in eligible if worth(result) >= max(map(worth, eligible)) - 0.01]
    best = min(close, key=lambda result: result.ms_per_object or 0)
    coverage, wrong = best.figures["coverage"], best.figures["wrong_accepts"]
    advice = (
        f"{'Use' if len(results) > 1 else 'This is'} {best.name}. It accepts and rightly names "
        f"{coverage.count} of {coverage.total} objects, and wrongly accepts {wrong.count}."
    )
    if best.unknown:
        advice += f" It refuses {best.refused.count} of {best.refused.total} unknown images."
    level = [r for r in results if (r.figures["coverage"].share or 0) >= coverage.interval[0]]
    if len(level) > 1:
        advice += f" On this few objects, the coverage of {len(level) - 1} other rows is as good."
    if not best.figures["certified"]:
        advice += f" Its risk bound is not certified here: {'; '.join(best.certificate_doubts)}."
    if best.seen_images:
        advice += f" It has seen {best.seen_images} of these images before, which flatters it."
    if best.figures["drift"]:
        advice += " These images have drifted from what it knows: teach or train it on some."
    return best, advice


def _template() -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""), autoescape=True, trim_blocks=True
    )
    templates.filters |= {"png": _png, "file_name": lambda file: Path(file).name}
    templates.tests["rate"] = lambda value: isinstance(value, Rate)
    return templates.get_template("report.html.j2")


def _parts(results: Sequence[Result], best: Result) -> dict[str, Any]:
    # Curves and histograms show each method once, with all of its passes.
    fullest = [r for r in {r.method: r for r in results}.values() if r.known.seen.known.any()]
    confusion = best.figures["confusion"]
    named = {*confusion, *(name for row in confusion.values() for name in row)}
    return {
        "results": results,
        "best": best,
        "columns": {key: title for key, title in _COLUMNS.items() if key in results[0].figures},
        "curves": plots.curves(fullest) if fullest else [],
        "histograms": list(map(plots.rank_histogram, fullest)),
        "outcomes": [*(name for name in best.classes if name in named), FLAGGED, NOT_FOUND],
    }


def _png(crop: Image) -> str:
    return base64.b64encode(cv2.imencode(".png", crop[..., ::-1])[1].data).decode()


def _write_csv(path: Path, results: Sequence[Result]) -> None:
    rows = []
    for result in results:
        row: dict[str, object] = {}
        for name, value in flattened(result.figures).items():
            if isinstance(value, Rate):
                row |= {name: value.share, f"{name} count": value.count, f"{name} of": value.total}
            else:
                row[name] = value
        rows.append({_as_text(name): _as_text(value) for name, value in row.items()})
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)


def _as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value
