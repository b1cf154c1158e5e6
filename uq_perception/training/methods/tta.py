"""Test-time augmentation: each pass sees another view (Ayhan and Berens, 2018)."""

from uq_perception.training.method import Method


class Augmentation(Method):
    augments = True


METHOD = Augmentation
