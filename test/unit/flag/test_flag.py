from dataclasses import replace

import numpy as np
import pytest
import scipy.stats
import torch
from mapie.risk_control.methods import compute_hoeffding_bentkus_p_value
from places import SUPPORT
from pytorch_ood.detector import KNN

from uq_perception.evaluation import metrics
from uq_perception.fitting.recalibrate import fit_recalibration
from uq_perception.fitting.thresholds import LabelledOutputs, certified, fit_thresholds
from uq_perception.flag import risk
from uq_perception.flag.drift import DriftMonitor
from uq_perception.flag.flag import Flag
from uq_perception.flag.measures import Measures
from uq_perception.flag.passes import PassOutputs, PassSummary, StopRule, early_stops
from uq_perception.flag.recalibration import RECALIBRATION_NAMES
from uq_perception.flag.size import SizeEvidence, SizeModel
from uq_perception.model.heads import feature_bank
from uq_perception.model.heads.feature_bank import FeatureBank
from uq_perception.model.manifest import CalibrationGoal, Conditions
from uq_perception.model.store import load_bundle
from uq_perception.perception.observations import Observations

SUMMARY = PassSummary(SizeEvidence(SizeModel(), ["a", "b"]))


def outputs_of(first_class, novelties=0.0):
    """`first_class` is objects x passes."""
    first_class = np.array(first_class, float)
    level = np.zeros_like(first_class) + novelties
    return PassOutputs.of(np.dstack([first_class, 1 - first_class]), level, level)


def scores_of(*arguments):
    outputs = outputs_of(*arguments)
    return SUMMARY.summarise(outputs, Measures.unknown(len(outputs.novelty)))


def test_reasons_tell_ambiguous_from_unknown_and_nan_never_passes():
    rows = [[1, 1], [0.5, 0.5], [0.5, 0.5], [np.nan, 1], [1, 1]]
    scores = scores_of(rows, np.c_[[0, 0, 2, 0, np.nan]])
    assert scores.entropy[0] == 0  # as from logits of 1000 and 0, or an underflow
    expected = [(), ("ambiguous",), ("unknown",), ("invalid",), ("invalid",)]
    assert [verdict.reasons for verdict in Flag("entropy", 0.3, 1.0).verdicts(scores)] == expected


def test_a_near_miss_is_a_doubt_and_no_acceptance():
    scores = scores_of([[1.0]] * 3, np.c_[[-0.01, 0.03, 0.06]])
    verdicts = Flag("entropy", 0.3, 0.0, near_miss=0.05).verdicts(scores)
    assert [verdict.reasons for verdict in verdicts] == [(), ("ambiguous",), ("unknown",)]
    assert str(verdicts[1].failed[0]) == "novelty 0.03 > 0"


def test_the_studys_rule_takes_a_hundredth_of_the_range_and_ignores_novelty():
    scores = scores_of([[0.9999], [0.99]], 5.0)
    assert Flag.rank_histogram("entropy", 0, 2).accepts(scores).tolist() == [True, False]


def test_size_tells_classes_of_one_shape_apart_and_without_it_they_are_a_toss():
    model = SizeModel(ranges_mm={"a": (0.13, 0.15), "b": (0.19, 0.23)}, same_shape=(("a", "b"),))
    sizes = replace(Measures.unknown(4), diagonal=np.array([0.14, 0.21, np.nan, 0.5]))
    scores = PassSummary(SizeEvidence(model, ["a", "b"])).summarise(outputs_of([[0.01]] * 4), sizes)
    assert scores.probabilities[:3, 0] == pytest.approx([1, 0, 0.5], abs=0.01)
    assert Flag("entropy", 1, 1).is_foreign(scores).tolist() == [False, False, False, True]


def test_a_box_that_depth_shows_to_be_loose_names_no_twin():
    model = SizeModel(ranges_mm={"a": (49, 58), "b": (73, 86)}, same_shape=(("a", "b"),))
    sides = np.array([[0.034, 0.032, 0.015], [0.052, 0.047, 0.024]])
    sizes = replace(Measures.unknown(2), diagonal=np.array([77.0, 77.0]), dimensions=sides)
    scores = PassSummary(SizeEvidence(model, ["a", "b"])).summarise(outputs_of([[0.5]] * 2), sizes)
    assert scores.probabilities[:, 1] == pytest.approx([0.5, 1], abs=0.01)


def test_each_check_refuses_under_its_own_name_and_reason():
    clear = scores_of([[1.0]] * 4)
    scores = replace(
        clear,
        novelty=np.array([0, 1.2, 0.9, 1.2]),
        size_error=np.array([0, 0, 0.5, 0.5]),
    )
    verdicts = Flag("entropy", 0.3, 1.0).verdicts(scores)
    assert [(v.reasons, [failed.test for failed in v.failed]) for v in verdicts] == [
        ((), []),
        (("unknown",), ["novelty"]),
        (("wrong_size",), ["size factor"]),
        (("unknown", "wrong_size"), ["novelty", "size factor"]),
    ]


def test_dimensions_from_depth_must_fit_on_some_face():
    model = SizeModel(dimensions_mm={"tube": (45, 30, 30)})
    sizes = (0.044, 0.027, 0.031), (0.03, 0.03, 0.045), (0.09, 0.09, 0), (0.045, 0.03, 0.026)
    measures = replace(Measures.unknown(4), dimensions=np.array(sizes))
    errors = SizeEvidence(model, ["tube"]).dimension_error(np.zeros(4, int), measures)
    assert max(errors[:2]) <= 1 < errors[3] and np.isnan(errors[2])


def test_only_open_decisions_take_more_passes():
    outputs = outputs_of([[0.999] * 15, [0.9] * 15, [0.5] * 15, [0.9] * 15], np.c_[[0, 0, 0, 9]])
    rule = StopRule(early_stops(15), "entropy", 0.325, (0.1,) * 3, 1.0, (0.1,) * 3)
    scores = SUMMARY.staged(outputs.part, Measures.unknown(4), rule)
    assert scores.passes.tolist() == [2, 15, 2, 2]
    assert scores.confidence == pytest.approx([0.999, 0.9, 0.5, 0.9])


def test_neighbour_distance_agrees_with_pytorch_ood():
    known, queries = feature_bank.unit(np.random.default_rng(0).normal(size=(2, 50, 8)))
    reference = KNN(None, k=feature_bank.NEIGHBOUR).fit_features(
        torch.tensor(known), torch.zeros(50).long()
    )
    expected = reference.predict_features(torch.tensor(queries)).numpy().ravel()
    assert FeatureBank({"known": known}).novelty(queries[:, None])[:, 0] == pytest.approx(
        expected, abs=1e-4
    )


def test_the_default_goal_needs_the_counts_that_the_docs_give():
    assert [risk.accepted_needed(wrong, 0.05, 0.9) for wrong in range(3)] == [45, 77, 105]
    assert risk.growth_needed(0, 15, 0.05, 0.9) == 3
    assert risk.growth_needed(5, 50, 0.05, 0.9) is None


@pytest.mark.parametrize(("wrong", "accepted"), [(0, 45), (2, 100), (3, 128), (30, 1000)])
def test_p_values_agree_with_scipy_and_mapie(wrong, accepted):
    ours = risk.binomial_cdf(wrong, accepted, 0.05)
    assert ours == pytest.approx(scipy.stats.binom.cdf(wrong, accepted, 0.05))
    theirs = compute_hoeffding_bentkus_p_value(
        np.array([wrong / accepted]), accepted, 0.05, binary=True
    )
    assert ours == pytest.approx(theirs.item())


def test_the_bound_holds_as_often_as_promised():
    """The whole of calibration, on a model that is wrong more often than it thinks."""
    rng, goal = np.random.default_rng(0), CalibrationGoal()

    def draw(count):
        doubt = 0.25 * rng.random(count) ** 3
        truth = (rng.random(count) < 2.5 * doubt).astype(int)
        passes = 1 - doubt[:, None] * rng.uniform(0.7, 1.3, (count, 4))
        seen = Observations(np.empty(0), Measures.unknown(count), truth, [], count, truth)
        return LabelledOutputs(seen, outputs_of(passes, rng.random((count, 1))))

    world, risks = draw(40_000), []
    manifest = load_bundle(SUPPORT / "stored/bundles/1").manifest
    manifest = manifest.model_copy(update={"classes": ("a", "b"), "conditions": Conditions()})
    for _ in range(200):
        stages = {"precision": "fp32", "schedule": (2, 4), "val_objects": 400}
        proposal = fit_thresholds(draw(70), np.empty(0), SUMMARY, goal, **stages)
        fitted = certified(proposal, draw(400), SUMMARY, goal, manifest)
        if fitted.certificate.certified:
            scores = world.scores(SUMMARY, fitted.stop_rule("entropy"))
            accepted = fitted.flag("entropy", manifest).accepts(scores)
            risks.append(world.seen.truth[accepted].mean())
    assert len(risks) > 150 and np.mean(risks) > 0.025  # so it is not met by refusing everything
    assert np.sum(np.array(risks) > goal.max_risk) / 200 <= 1 - goal.confidence


def test_drift_fires_on_a_new_venue_and_not_on_decoys():
    monitor = DriftMonitor(familiar_novelty=0)
    monitor.observe([-1, 1, 1] * 20)
    assert not monitor.drifted
    monitor.observe([1] * 60)
    assert monitor.drifted


@pytest.mark.parametrize("name", RECALIBRATION_NAMES)
def test_recalibration_mends_an_overconfident_model(name):
    rng = np.random.default_rng(0)
    true = rng.dirichlet([0.6] * 3, 6000)
    labels = (rng.random((6000, 1)) > true.cumsum(axis=1)).sum(axis=1)
    stated = true**3 / (true**3).sum(axis=1, keepdims=True)
    mended = fit_recalibration(name, stated[:3000], labels[:3000]).apply(stated[3000:])
    before, after = (
        metrics.reliability(p.max(axis=1), p.argmax(axis=1) == labels[3000:]).ece
        for p in (stated[3000:], mended)
    )
    assert after < before / 3
