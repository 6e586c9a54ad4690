require "orders"

RSpec.describe Orders do
  let(:store) { double }
  let(:mail) { double(deliver: nil) }
  let(:orders) { Orders.new(store, mail) }

  it "cancels an open order" do
    allow(store).to receive(:find).and_return({ state: "open", email: "ada@example.com" })
    expect(orders.cancel(1)).to eq(:cancelled)
  end
end
