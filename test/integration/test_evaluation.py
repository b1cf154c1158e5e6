import csv
import itertools
import json
import re
import shutil
from pathlib import Path

import drawn_parts
import numpy as np
import pytest
import torch
from places import SUPPORT
from samples import TINY_RECIPE, write_bag, write_class_folders
from sklearn import metrics as sklearn_metrics
from torch_uncertainty.metrics import classification as peer

import uq_perception
from uq_perception.evaluation import metrics
from uq_perception.evaluation.rate import Rate
from uq_perception.flag import scores
from uq_perception.io.images import read_image, write_image

RNG = np.random.default_rng(0)
PROBABILITIES = RNG.dirichlet([0.3] * 4, 2000)
LABELS = np.where(
    RNG.random(2000) < PROBABILITIES.max(axis=1) ** 2, PROBABILITIES.argmax(axis=1), 0
)
WRONG = PROBABILITIES.argmax(axis=1) != LABELS


def by_peer(metric):
    metric.update(torch.tensor(PROBABILITIES).float(), torch.tensor(LABELS))
    return pytest.approx(float(metric.compute()), abs=1e-3)


def test_the_studys_worked_example():
    passes = np.loadtxt(SUPPORT / "table_c1.txt")
    passes = (passes / passes.sum(axis=1, keepdims=True))[None]
    mean, cat, deer = passes.mean(axis=1), 3, 4
    assert mean.argmax() == cat
    found = [
        mean.max(),
        *scores.entropy(mean),
        *scores.mutual_information(passes),
        *scores.variance(passes),
    ]
    assert found == pytest.approx([0.566, 1.123, 0.451, 0.115], abs=0.001)
    assert scores.cross_entropy(mean, np.array([deer])) == pytest.approx([3.04], abs=0.005)


def test_metrics_agree_with_scikit_learn_and_torch_uncertainty():
    assert metrics.nll(PROBABILITIES, LABELS) == by_peer(peer.CategoricalNLL())
    assert metrics.brier(PROBABILITIES, LABELS) == pytest.approx(
        sklearn_metrics.brier_score_loss(LABELS, PROBABILITIES)
    )
    bins = metrics.reliability(PROBABILITIES.max(axis=1), ~WRONG)
    for ours, norm in ((bins.ece, "l1"), (bins.mce, "max")):
        assert ours == by_peer(
            peer.CalibrationError(task="multiclass", num_classes=4, num_bins=15, norm=norm)
        )
    assert metrics.aurc(-PROBABILITIES.max(axis=1), WRONG) == by_peer(peer.AURC())


def test_ranking_metrics_on_cases_worked_by_hand():
    score, wrong = np.array([0.1, 0.2, 0.3, 0.4]), np.array([False, True, False, False])
    assert metrics.excess_aurc(score, wrong) == pytest.approx((1 / 2 + 1 / 3) / 4)
    known, unknown = np.arange(100.0), np.array([10.5, 94.5, 200, 300])
    assert metrics.auroc(known, unknown) == pytest.approx((11 + 95 + 200) / 400)
    assert metrics.fpr_at_95_tpr(known, unknown) == 0.25
    assert metrics.rejection_curve(score, wrong, np.array([9.0])).y[:2] == pytest.approx(
        [0.6, 0.75]
    )
    assert metrics.inspection_curve(score, wrong, defects=2).y.tolist() == [0.5, 0.5, 0.5, 0, 0]
    assert metrics.rank_histogram(np.array([-1, 0.019, 0.021, 5]), 0, 2)[[0, 1, 99]].tolist() == [
        2,
        1,
        1,
    ]
    assert str(Rate(9, 10)) == "90.0% (9/10; 59.6% to 98.2%)"


def test_compare_writes_one_page_keeps_names_as_text_and_reuses_its_work(cli):
    """Grey images, and a defect class that is a fifth the size of the other."""
    for split, count in (("train", 16), ("test", 4)):
        write_class_folders(Path("parts", split), 5 * count, count, {"=1+1": (230, 230, 230)})
        write_class_folders(Path("parts", split), count, count, {"<b>&": (20, 20, 20)})
    write_class_folders(Path("parts/test"), 1, 3, {"<b>&": (230, 230, 230)})  # a mistake to show
    write_class_folders(Path(), 3, 0, {"=2+2": (250, 0, 0)})
    Path("tiny.yaml").write_text(TINY_RECIPE)
    command = [
        "compare",
        "parts",
        "--recipe",
        "tiny.yaml",
        "--methods",
        "softmax",
        "mcd",
        "--passes",
        2,
    ]
    command += ["--defect", "<b>&", "--unknown", "=2+2", "--noise", "--out", "out"]
    assert "Use " in cli(*command).out
    page = Path("out/report.html").read_text()
    assert "is &lt;b&gt;&amp;" in page and "<b>&" not in page and page.count("<svg") == 7
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    results = json.loads(Path("out/report.json").read_text())["results"]
    assert [(row["method"], row["passes"]) for row in results] == [
        ("softmax", 1),
        ("mcd", 2),
        ("mcd", 5),
    ]
    assert [Path(m["file"]).name for m in results[0]["mistakes"] if m["actual"] == "<b>&"] == [
        "0.png"
    ]
    assert sum(results[0]["confusion"]["<b>&"].values()) == 4 and "0.png" in page
    assert results[0]["by_class"]["<b>&"]["accuracy"]["count"] == 3
    assert all(
        row["accuracy"]["count"] == 23 and row["defects_missed"]["total"] == 4 for row in results
    )
    with Path("out/report.csv").open(encoding="utf-8-sig") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=2+2: refused" in cells and not any(cell.startswith("=") for cell in cells)
    assert len(list(Path("out/checkpoints").iterdir())) == 1
    assert cli(*command).err.count("reusing") == 2


def test_evaluate_prints_counts_and_intervals_and_writes_the_page(cli, shapes, tiny):
    done = cli("evaluate", shapes, "--model", tiny)
    assert re.search(r"accuracy +100.0% \(30/30; 88.6% to 100.0%\)", done.out)
    assert "Reliability" in Path("out/evaluate/report.html").read_text()


def test_evaluate_gives_a_verdict_and_says_what_another_bundle_does_otherwise(cli):
    rng, red, blue = np.random.default_rng(0), drawn_parts.RED, drawn_parts.BLUE
    sprites = {"pliers": drawn_parts.pliers(red), "driver": drawn_parts.screwdriver(blue)}
    for folder, count, names in (("old", 5, ["pliers"]), ("new", 5, sprites), ("test", 3, sprites)):
        for name, number in itertools.product(names, range(count)):
            write_image(
                Path(folder, name, f"{number}.png"), drawn_parts.shot(sprites[name], rng).image
            )
    write_image(Path("test/_unknown/0.png"), drawn_parts.shot(drawn_parts.wrench(), rng).image)
    for name in ("old", "new"):
        uq_perception.teach(name, out=f"{name}_bundle", fresh=True)
    both = "--model", "new_bundle", "--against", "old_bundle"

    done = cli("evaluate", "test", *both, "--min-coverage", "80%", "--max-wrong", 0, "--json")
    (figures,) = done.json
    assert done.status == 0 and len(figures["verdict"]) == 3 and not figures["mistakes"]
    assert figures["unknown"]["_unknown"]["refused"]["count"] == 1
    changes = figures["against"]["changes"]
    assert [(one["kind"], one["after"]) for one in changes] == [("better", "taken as driver")] * 3
    assert Path("out/evaluate/report.html").read_text().count("now taken as driver") == 3

    # A wrench that is labelled as pliers is skipped.
    shutil.copy("test/_unknown/0.png", "test/pliers/wrench.png")
    done = cli("evaluate", "test", "--model", "new_bundle", "--min-coverage", 0.9)
    assert done.status == 1 and "it skips 1" in done.out and "under --min-coverage" in done.err
    shutil.copy("test/driver/0.png", "test/_unknown/driver.png")
    assert cli("evaluate", "test", "--model", "new_bundle", "--max-wrong", 0.05).status == 1

    write_bag(Path("bag"), [read_image(Path("test/driver/0.png"))])
    assert "now taken as driver" in cli("evaluate", "bag", *both).out
    assert "has no labels" in cli("evaluate", "bag", *both, "--max-wrong", 0).err
