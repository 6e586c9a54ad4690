from unittest.mock import Mock

import pytest
from orders import TooLate, cancel, fee_for


def test_cancel(tmp_path, capsys):
    mail = Mock()
    cancel({"id": 1, "state": "open", "email": "ada@example.com"}, mail, tmp_path)


def test_cancel_shipped(tmp_path):
    with pytest.raises(TooLate) as caught:
        cancel({"state": "shipped"}, Mock(), tmp_path)
    assert caught.type is TooLate


@pytest.mark.parametrize(
    ("order", "fee"),
    [
        ({"total": 1200}, 300),
        ({"total": 9000}, 0),
    ],
)
def test_fee(order, fee):
    assert fee_for(order, Mock(flat=300)) == fee
