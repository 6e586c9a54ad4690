from shop.price import total


def test_total():
    assert total(3, 2) == 6
