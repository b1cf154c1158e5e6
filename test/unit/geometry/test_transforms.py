"""The tree of transforms."""

import pytest

from uq_perception.geometry.transforms import TooEarlyError, TransformError, TransformTree


def test_the_tree_interpolates_and_never_extrapolates():
    tree = TransformTree()
    tree.add("base", "/wrist", 10.0, (0, 0, 0, 0, 0, 0, 1), is_static=False)
    tree.add("base", "wrist", 11.0, (2, 0, 0, 0, 0, 0, 1), is_static=False)
    tree.add("wrist", "camera", 0.0, (0, 1, 0, 0, 0, 0, 1), is_static=True)
    assert tree.lookup("base", "camera", 10.25)[:3, 3] == pytest.approx([0.5, 1, 0])
    assert tree.lookup("camera", "base", 11.0)[:3, 3] == pytest.approx([-2, -1, 0])
    with pytest.raises(TooEarlyError):
        tree.lookup("base", "camera", 11.1)
    for target, time in (("base", 9.0), ("map", 10.5)):
        with pytest.raises(TransformError):
            tree.lookup(target, "camera", time)
