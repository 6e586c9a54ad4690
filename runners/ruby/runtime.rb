# frozen_string_literal: true

module CorralRunner
  # Not a StandardError, so that the looping code does not rescue it.
  class Runaway < Exception; end

  # What switched code calls: `$corral.step(number)` for a probe, and for a mutant `$corral[number]`, but only if
  # `$corral_watched[number]`. A test's child process loads this file by itself.
  class Runtime
    SABOTAGE = -1
    # Tests may stub it.
    PID = Process.method(:pid)
    MOST_LOOKS = 256
    SCALARS = [Integer, Float, String, Symbol, NilClass, TrueClass, FalseClass].freeze
    COLLECTIONS = [Array, Hash].freeze
    CLASS_OF = Kernel.instance_method(:class)
    SAME = BasicObject.instance_method(:equal?)

    attr_accessor :steps, :runaway

    def initialize(exchange)
      @state, @current = %w[state current].map { |name| File.open(File.join(exchange, name), "r+b") }
      @hits = File.open(File.join(exchange, "hits"), "a+b")
      tracing, step_limit, *mutants = @state.pread(1 << 16, 0).lines.first.split.map(&:to_i)
      $corral_watched = @watched = [false]
      @owner = @loading = nil
      @twins = []
      arm(mutants, tracing == 1, step_limit)
    end

    # A switched file starts here. Its numbers are all below `finish`.
    # Each of `twins` is a twin's number, and then those of its mutants.
    def watch(finish, twins)
      @twins.concat(twins)
      fill(@watched.size, finish)
    end

    def step(number)
      self[number] if @watched[number]
      return false if (@steps += 1) <= @step_limit

      @runaway = true
      raise Runaway
    end

    def [](number)
      note(number) unless @reached[number]
      @mutants[number]
    end

    # Reaches the number unless the block finds that its mutant would change nothing here. It is always false.
    def signal(number, &agrees)
      self[number] unless (@looks[number] += 1) <= MOST_LOOKS && holds?(&agrees)
      false
    end

    def scalar?(value) = SCALARS.include?(CLASS_OF.bind_call(value)) && unadorned?(value)

    def built_in?(value) = scalar?(value) || (COLLECTIONS.include?(CLASS_OF.bind_call(value)) && unadorned?(value))

    def same?(one, other) = SAME.bind_call(one, other)

    def start(mutants, tracing, step_limit, loading)
      @loading = loading
      arm(mutants, tracing, step_limit)
      @owner = PID.call
      @hits_read = @hits.size
      @state.pwrite("#{[tracing ? 1 : 0, step_limit, *mutants].join(" ")}\n", 0)
    end

    def announce(line) = @current.pwrite("#{line}\n", 0)

    # What was reached in this process since the last call.
    def take_reached
      reached = @reached.keys
      @reached = {}
      @looks.clear
      reached.each { |number| @watched[number] = true }
    end

    # What other processes reached since the last call.
    def take_hits_elsewhere
      from, @hits_read = @hits_read, @hits.size
      @hits_read > from ? @hits.pread(@hits_read - from, from).split.map(&:to_i) : []
    end

    private

    def holds?
      yield
    rescue StandardError
      false
    end

    # A test may have stubbed one of its methods.
    def unadorned?(value) = value.singleton_methods.empty?

    def arm(mutants, tracing, step_limit)
      @mutants = mutants.to_h { |number| [number, true] }
      @tracing = tracing
      @step_limit = step_limit.zero? ? 1 << 60 : step_limit
      @reached = {}
      @looks = Hash.new(0)
      @runaway = false
      @steps = 0
      fill(1, @watched.size)
    end

    def fill(start, finish)
      @watched.fill(@tracing || @mutants.key?(SABOTAGE), start...finish) if start < finish
      @mutants.each_key { |number| @watched[number] = true if number >= start && number < finish }
      # What a load makes, such as a closure, must be ready for the mutants of every later run.
      @twins.each { |twin| @watched[twin.first] = true if @loading || twin.any? { |number| @mutants.key?(number) } }
    end

    # Without a runner in this process, what is reached goes to the `hits` file.
    def note(number)
      raise "Corral planted this failure" if @mutants[SABOTAGE]

      @reached[number] = true
      @watched[number] = @mutants.key?(number)
      @hits.syswrite("#{number}\n") unless @owner == PID.call
    end
  end

  # A fork reports what it reaches, even if its parent has reached that already.
  module ForgetsInFork
    def _fork = super.tap { |pid| $corral&.take_reached if pid.zero? }
  end
  Process.singleton_class.prepend(ForgetsInFork) if Process.respond_to?(:_fork)

  def self.attach(exchange) = $corral ||= Runtime.new(exchange)
end
