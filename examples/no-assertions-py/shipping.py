def shipping_cost(total: int) -> int:
    """Shipping is free from 50 upwards."""
    if total >= 50:
        return 0
    return 5
