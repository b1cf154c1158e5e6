"""Writes results as one self-contained HTML page, with JSON and CSV beside it."""

import base64
import csv
import json
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import cv2

from uq_perception.evaluation import plots
from uq_perception.evaluation.rate import Rate
from uq_perception.evaluation.result import FLAGGED, NOT_FOUND, Result, flattened, plain
from uq_perception.io.files import atomic_file
from uq_perception.io.outputs import check_output

_PICTURED, _LISTED = 12, 200  # mistakes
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
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 1180px; margin: 2em auto;
       padding: 0 1em }
h2 { margin-top: 1.8em } small, figcaption, .note { color: #5b6675 }
.advice { background: #eef6f0; border-left: 4px solid #008c50; padding: .8em 1.2em }
.scroll { overflow-x: auto } table { border-collapse: collapse; width: 100% }
th, td { padding: .3em .6em; text-align: right; border-bottom: 1px solid #dde2e8 }
td { white-space: nowrap; line-height: 1.2 } td small { display: block; font-size: 11px }
th:first-child, td:first-child { text-align: left } tr.best { background: #eef6f0 }
.row { display: flex; flex-wrap: wrap; gap: 1em } svg { max-width: 100%; height: auto }
figure { margin: 0; width: 128px; font-size: 12px; overflow-wrap: anywhere }
.matrix { width: auto } .matrix td { border: 1px solid #dde2e8 }
.matrix th { vertical-align: bottom } .matrix th span { writing-mode: vertical-rl; rotate: 180deg }
figure img { width: 128px; border-radius: 4px }
"""


def check_report_folder(folder: Path) -> None:
    for name, start in _STARTS.items():
        check_output(folder / name, start)


def write_report(folder: Path, dataset: str, results: Sequence[Result]) -> Path:
    best, advice = recommend(results)
    content = {"dataset": dataset, "recommendation": advice}
    with atomic_file(folder / "report.json") as scratch:
        rows = [plain(result.figures) for result in results]
        scratch.write_text(json.dumps({**content, "results": rows}, indent=1))
    with atomic_file(folder / "report.csv") as scratch:
        _write_csv(scratch, results)
    with atomic_file(folder / "report.html") as scratch:
        scratch.write_text(_page(dataset, results, best, advice), "utf-8")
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
        advice += " These images have drifted from its calibration: run `calibrate` on some."
    return best, advice


def _page(dataset: str, results: Sequence[Result], best: Result, advice: str) -> str:
    # Curves and histograms show each method once, with all of its passes.
    fullest = [r for r in {r.method: r for r in results}.values() if r.known.seen.known.any()]
    columns = {key: title for key, title in _COLUMNS.items() if key in results[0].figures}
    parts = [
        f"<h1>Uncertainty on {escape(dataset)}</h1><p class=advice>{escape(advice)}</p>",
        "<h2>Known objects</h2><p class=note>Coverage is the share of labelled objects that is "
        "found, accepted and rightly named. Under each rate: its counts and 95% interval.</p>",
        _table(
            columns.values(), [[r.figures.get(k) for k in columns] for r in results], results, best
        ),
    ]
    if best.unknown:
        names = [trial.name for trial in best.unknown]
        rows = [[r.figures["unknown"][name]["refused"] for name in names] for r in results]
        parts += ["<h2>Unknown images refused</h2>", _table(names, rows, results, best)]
    if fullest:
        parts += ["<h2>Curves</h2>", _row(plots.curves(fullest))]
        parts += ["<h2>Rank histograms</h2>", _row(map(plots.rank_histogram, fullest))]
    name = escape(best.name)
    parts += [f"<h2>By class, for {name}</h2>", _by_class(best)]
    parts += [
        "<h2>Confusion</h2><p class=note>Each row is a true class. Each column counts the objects "
        "that were accepted with that label.</p>",
        _confusion(best),
    ]
    parts += [f"<h2>The mistakes of {name}</h2>", _mistakes(best)]
    return (
        "<!doctype html><html lang=en><meta charset=utf-8>"
        '<meta name=viewport content="width=device-width, initial-scale=1">'
        f"<title>Uncertainty on {escape(dataset)}</title><style>{_STYLE}</style>"
        f"<body>{''.join(parts)}</body></html>"
    )


def _row(items: Iterable[str]) -> str:
    return f"<div class=row>{''.join(items)}</div>"


def _table(
    titles: Iterable[str], rows: Sequence[Sequence[object]], results: Sequence[Result], best: Result
) -> str:
    head = "".join(f"<th>{escape(title)}" for title in ("Method", "Passes", *titles))
    body = "".join(
        f"<tr{' class=best' * (result is best)}>"
        + "".join(f"<td>{_cell(value)}" for value in (result.method, result.passes, *row))
        for result, row in zip(results, rows, strict=True)
    )
    return f"<div class=scroll><table><tr>{head}{body}</table></div>"


def _cell(value: object) -> str:
    if isinstance(value, Rate) and value.share is not None:
        low, high = value.interval
        detail = f"{value.count}/{value.total}, {100 * low:.0f}&ndash;{high:.0%}"
        return f"{value.share:.1%}<small>{detail}</small>"
    if value is None or isinstance(value, Rate):
        return "&ndash;"
    return f"{value:.3g}" if isinstance(value, float) else escape(str(value))


def _grid(titles: Iterable[str], rows: Iterable[Sequence[object]], style: str = "") -> str:
    head = "".join(f"<th><span>{escape(title)}</span>" for title in titles)
    body = "".join("<tr>" + "".join(f"<td>{_cell(value)}" for value in row) for row in rows)
    return f'<div class=scroll><table class="{style}"><tr>{head}{body}</table></div>'


def _by_class(result: Result) -> str:
    titles = ("Class", "Found", "Named rightly", "Coverage", "Wrong among accepted as it")
    return _grid(
        titles, ((name, *row.values()) for name, row in result.figures["by_class"].items())
    )


def _confusion(result: Result) -> str:
    counts = result.figures["confusion"]
    used = [
        name
        for name in result.classes
        if name in counts or any(name in row for row in counts.values())
    ]
    columns = [*used, FLAGGED, NOT_FOUND]
    rows = ([name, *(row.get(column, "") for column in columns)] for name, row in counts.items())
    return _grid(["", *columns], rows, "matrix")


def _mistakes(result: Result) -> str:
    """Pictures of the worst, and the files of many more."""
    mistakes, figures = result.mistakes(), []
    for mistake in mistakes[:_PICTURED]:
        picture = base64.b64encode(cv2.imencode(".png", mistake.crop[..., ::-1])[1].data).decode()
        figures.append(
            f'<figure><img alt="{escape(mistake.actual)}" src="data:image/png;base64,{picture}">'
            f"<figcaption><b>{'accepted' if mistake.accepted else 'flagged'}</b> as "
            f"{escape(mistake.said)}, {mistake.confidence:.0%}; is {escape(mistake.actual)}<br>"
            f"{escape(Path(mistake.file).name)}</figcaption></figure>"
        )
    if not mistakes:
        return "<p>None.</p>"
    rows = (
        (m.file, m.as_dict()["box"], m.actual, m.said, "accepted" if m.accepted else "flagged")
        for m in mistakes[:_LISTED]
    )
    rest = f"<p class=note>report.json has all {len(mistakes)}.</p>" * (len(mistakes) > _LISTED)
    return _row(figures) + _grid(("File", "Box", "Is", "Taken for", ""), rows) + rest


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
