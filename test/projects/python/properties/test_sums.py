import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sums import add, negate


@given(st.integers(), st.integers())
def test_exact(a, b):
    assert add(a, b) - b == a


@given(st.integers(), st.integers())
def test_not_a_list(a, b):
    assert add(a, b) is not NotImplemented


@given(st.integers(min_value=0))
def test_filtered(a):
    assume(a < 0)
    assert negate(a) > 0


class TestNegate:
    @pytest.mark.parametrize("a", [1, 2])
    def test_rows(self, a):
        assert negate(a) == -a

    @pytest.mark.skip
    def test_skipped(self):
        assert negate(0) == 0
