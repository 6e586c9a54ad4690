# frozen_string_literal: true

module Shop
  LIMIT = 10 * 2
  autoload :Receipt, File.join(__dir__, "shop/receipt")

  module Labelled
    def self.included(base)
      base.const_set(:PREFIX, "no. ")
    end

    def label = "#{self.class::PREFIX}#{size}"
  end

  class Basket
    include Labelled

    attr_reader :size

    def initialize(size = 1)
      raise ArgumentError, "size must be positive" if size < 1

      @size = size
    end

    def full?
      size >= LIMIT
    end
  end

  def self.rates
    @rates ||= { "book" => 7 }
  end

  def self.discount(total)
    return 0 unless total > 100

    total / 10
  end

  def self.count_down(from)
    steps = 0
    while from > 0
      from -= 1
      steps += 1
    end
    steps
  end
end
