import asyncio

import pytest
from things import Box, Level, adder, evens, later, triple

ADD = adder()


@pytest.fixture(scope="session")
def box():
    return Box()


def test_fills_the_cache():
    triple(4)


@pytest.mark.parametrize("area", [9, 9.0])
def test_things(box, area):
    assert (box.area, triple(4), ADD(10), list(evens(3))) == (area, 12, 3, [1, 2])
    assert Level.HIGH.above(1)
    assert asyncio.run(later(1)) == 16
