"""From a finder's maps to objects, on maps that are exactly right but for one flaw."""

import cv2
import numpy as np

from uq_perception.geometry.box import Box
from uq_perception.geometry.ellipses import codes, moments_of
from uq_perception.model.finders.regions import Regions


def maps_of(*boxes):
    """Each box, in cells, is an object."""
    owners = np.zeros((96, 128), np.uint8)
    for number, box in enumerate(boxes, 1):
        owners[box.slices] = number
    rows, columns = np.indices(owners.shape).reshape(2, -1)
    points = np.c_[columns, rows] * 2 + 1
    wanted = codes(points, owners.ravel(), moments_of(points, owners.ravel(), len(boxes) + 1))
    masks = np.full((3, *owners.shape), -6, np.float32)
    masks[0][owners > 0] = 6
    return masks, cv2.resize(wanted.reshape(96, 128, 5), (64, 48)).transpose(2, 0, 1)


def test_a_tool_whose_shaft_is_hard_to_see_is_one_object():
    masks, wanted = maps_of(Box(10, 40, 100, 6))
    masks[0, :, 50:56] = -3
    regions = Regions(masks, wanted)
    assert regions.count == 2 and regions.objects() == ([(1, 2)], [])


def test_two_bars_that_touch_along_their_length_are_two():
    masks, wanted = maps_of(Box(10, 40, 100, 6), Box(10, 46, 100, 6))
    masks[1, 45:47] = 4
    regions = Regions(masks, wanted)
    groups, _ = regions.objects()
    assert [regions.area(group) for group in groups] == [600, 600]


def test_a_false_contact_across_a_tool_is_mended():
    masks, wanted = maps_of(Box(10, 40, 100, 12))
    masks[1, :, 30:32] = 4
    regions = Regions(masks, wanted)
    assert regions.count == 2 and regions.objects()[0] == [(1, 2)]


def test_an_empty_table_has_no_objects():
    assert Regions(*maps_of()).objects() == ([], [])
