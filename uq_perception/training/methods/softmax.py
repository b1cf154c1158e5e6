"""One plain pass: the baseline."""

from uq_perception.training.method import Method

METHOD = Method
