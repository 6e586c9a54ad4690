class Orders
  def initialize(store, mail)
    @store = store
    @mail = mail
  end

  def cancel(id)
    order = @store.find(id)
    raise RangeError if order[:state] == "shipped"

    @mail.deliver(order[:email])
    :cancelled
  end
end

module Halving
  # @param number [Integer]
  def half(number) = number / 2
end
