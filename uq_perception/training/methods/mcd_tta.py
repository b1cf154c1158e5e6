"""Each pass has its own dropout masks and its own view (Manivannan, 2020, chapter 5)."""

from uq_perception.training.method import Method


class DropoutAndAugmentation(Method):
    augments = True
    drops = True


METHOD = DropoutAndAugmentation
