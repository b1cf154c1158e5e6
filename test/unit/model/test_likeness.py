import numpy as np
import pytest
from scipy.optimize import minimize

from uq_perception.geometry.box import Box
from uq_perception.geometry.resampling import PADDING
from uq_perception.model.croppers.outline import Outline, shown_in
from uq_perception.model.croppers.window import PATCH, CropSpec
from uq_perception.model.likeness import backdrops, residual
from uq_perception.model.likeness.cues import colour

SPEC = CropSpec(size=224, window="outline", patches=48)


def cut(rgb, length=120, width=40):
    image, mask = np.full((200, 200, 3), rgb, np.uint8), np.zeros((200, 200), np.uint8)
    mask[20 : 20 + width, 20 : 20 + length] = 1
    return Outline(Box.of(image), mask).cut(image, SPEC)


@pytest.mark.parametrize("values_at_once", [2**22, 1])
def test_the_residual_is_the_least_that_any_blend_leaves(monkeypatch, values_at_once):
    monkeypatch.setattr(residual, "_VALUES_AT_ONCE", values_at_once)
    rng = np.random.default_rng(0)
    views, query = rng.normal(8, size=(7, 1, 5)), rng.normal(8, size=5)  # as long as an outline's
    blends = residual.Blends(views[:, 0], np.arange(7), np.array([0, 0, 0, 0, 0, 2, 2]), 3)
    is_left_out = np.arange(7) == 4
    found = blends.residuals(query[None, None], is_left_out[None])[0, 0]

    def least(members):
        def cost(weights):
            return ((query - weights @ members) ** 2).sum() + residual._PENALTY * weights @ weights

        adds_up = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
        return minimize(cost, np.ones(len(members)) / len(members), constraints=adds_up).fun

    assert found[[0, 2]] == pytest.approx([least(views[:4, 0]), least(views[5:, 0])], rel=1e-3)
    assert np.isnan(found[1])


@pytest.mark.parametrize(("length", "width"), [(60, 60), (120, 40), (170, 25)])
def test_any_shape_is_scaled_to_about_its_budget_even_if_it_is_as_grey_as_the_padding(
    length, width
):
    shown = shown_in(cut((PADDING,) * 3, length, width))
    assert 0.6 * SPEC.patches <= shown.sum() / PATCH**2 <= SPEC.patches


def test_another_lamp_is_no_change_of_hue_and_another_paint_is():
    red = np.array([180, 40, 35])
    lit = [red * gains for gains in ([1.15, 1, 0.85], [0.85, 1, 1.15], 0.5, 1.4)]
    painted = [(40, 160, 55), (35, 70, 200), (110, 110, 110)]
    hues = colour.hues(np.stack([colour.describe(cut(rgb)) for rgb in (red, *lit, *painted)]))
    changes = colour.change_of_hue(hues[:1], hues[1:])[0]
    assert changes[:4].max() < 0.1 and changes[4:].min() > 0.6


def test_a_drift_of_white_balance_is_named_and_a_shadow_or_another_table_is_not():
    box, wood = Box(40, 80, 120, 40), np.array([186, 151, 108])

    def picture(table):
        image = np.full((200, 200, 3), table, np.uint8)
        image[box.slices] = 180, 40, 35
        return image

    usual = backdrops.one_table(
        backdrops.backdrop_of(picture(wood), Outline.around(box.corners))[None]
    )
    assert "white balance" in backdrops.about_cast(picture(wood * [0.92, 1, 1.08]), [box], usual)
    for table in (wood, 0.85 * wood, (35, 70, 200)):
        assert not backdrops.about_cast(picture(table), [box], usual)
