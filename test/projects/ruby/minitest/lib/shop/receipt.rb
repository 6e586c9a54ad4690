module Shop
  class Receipt
    def text(total)
      <<~TEXT.strip
        Total: #{total}
      TEXT
    end
  end
end
