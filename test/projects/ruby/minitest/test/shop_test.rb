require "minitest/autorun"
require "shop"

class ShopTest < Minitest::Test
  def test_limit
    assert_equal 20, Shop::LIMIT
  end

  def test_label
    assert_equal "no. 3", Shop::Basket.new(3).label
  end

  def test_full
    assert Shop::Basket.new(30).full?
  end

  def test_fills_the_rates
    Shop.rates
  end

  def test_rates
    assert_equal 7, Shop.rates["book"]
  end

  def test_discount
    assert_equal 20, Shop.discount(200)
  end

  def test_discount_runs
    Shop.discount(200)
  end

  def test_count_down
    assert_equal 3, Shop.count_down(3)
  end

  def test_receipt
    assert_equal "Total: 4", Shop::Receipt.new.text(4)
  end

  def test_later
    skip "not yet"
  end
end
