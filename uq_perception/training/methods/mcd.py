"""Monte Carlo dropout: dropout stays on at test time (Gal and Ghahramani, 2016)."""

from uq_perception.training.method import Method


class MonteCarloDropout(Method):
    drops = True


METHOD = MonteCarloDropout
