def total(price, count):
    return price * count


def half(price):
    """
    >>> half(8)
    4.0
    """
    return price / 2
