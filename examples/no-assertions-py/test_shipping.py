from shipping import shipping_cost


def test_shipping_cost():
    shipping_cost(80)
    shipping_cost(20)
