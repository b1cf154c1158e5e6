"""The default bundle on real images. Each floor is a requirement, and not a result."""

import general as benchmark
import pytest


@pytest.fixture(scope="module")
def trials(data):
    return benchmark.Trials(data, "general", "test", threads=1)


@pytest.fixture(scope="module")
def at_home(trials):
    return next(trials.home())[1:]


def test_it_takes_at_most_one_wrong_object_and_no_cavity(at_home):
    _, wrong, cavities = at_home
    assert wrong.count <= 1 and cavities.startswith("0 accepted")


def test_it_covers_as_much_as_the_last_release(at_home):
    assert at_home[0].share >= 0.71


@pytest.mark.xfail(reason="not reached; docs/results.md has the figure", strict=True)
def test_it_covers_nine_in_ten(at_home):
    assert at_home[0].share >= 0.9


@pytest.fixture(scope="module")
def bearings_passed(trials):
    return next(trials.bearing())[2]


def test_no_more_untaught_bearings_pass_for_nuts_than_in_the_last_release(bearings_passed):
    assert bearings_passed.count <= 6


@pytest.mark.xfail(reason="not reached; docs/results.md has the figure", strict=False)
def test_at_most_a_tenth_of_them_pass(bearings_passed):
    assert bearings_passed.share <= 0.1
