# frozen_string_literal: true

module CorralRunner
  # Not a StandardError, so that the looping code does not rescue it.
  class Runaway < Exception; end

  # What switched code calls, as `$corral[number]`; for a mutant, only if `$corral_watched[number]`.
  # A test's child process loads this file by itself.
  class Runtime
    LOOP_TICK = 0
    SABOTAGE = -1
    # Tests may stub these.
    PID = Process.method(:pid)
    # Since Ruby 3.1.
    SEES_FORKS = Process.respond_to?(:_fork)

    attr_reader :hit
    attr_accessor :steps, :runaway

    def initialize(exchange)
      @state, @current = %w[state current].map { |name| File.open(File.join(exchange, name), "r+b") }
      @hits = File.open(File.join(exchange, "hits"), "a+b")
      mutant, tracing, step_limit = @state.pread(64, 0).split.map(&:to_i)
      reset(mutant, tracing == 1, step_limit)
      @told = {}
      @owner = nil
    end

    def [](number)
      if (@steps += 1) > @step_limit
        @runaway = true
        raise Runaway
      end
      return false if number == LOOP_TICK

      note(number) if @tracing || number == @mutant
      return @hit = true if number == @mutant
      raise "Corral planted this failure" if @mutant == SABOTAGE

      false
    end

    def start(mutant, tracing, step_limit)
      reset(mutant, tracing, step_limit)
      @owner = PID.call
      @hits_read = @hits.size
      @state.pwrite("#{mutant} #{tracing ? 1 : 0} #{step_limit}".ljust(48), 0)
    end

    def announce(test) = @current.pwrite("#{test}\n", 0)

    # What was reached in this process since the last call.
    def take_counts = @counts.tap { @counts = Hash.new(0) }

    # What other processes reached since the last call.
    def take_hits_elsewhere
      from, @hits_read = @hits_read, @hits.size
      @hits_read > from ? @hits.pread(@hits_read - from, from).split.map(&:to_i) : []
    end

    private

    def reset(mutant, tracing, step_limit)
      @mutant = mutant
      @tracing = tracing
      @step_limit = step_limit.zero? ? 1 << 60 : step_limit
      @counts = Hash.new(0)
      @hit = @runaway = false
      @steps = 0
      $corral_watched = tracing || mutant == SABOTAGE ? Hash.new(true) : Array.new(mutant) << true
    end

    # Without a runner in this process, hits go to the `hits` file. Asking for the process's id is a system call,
    # and a fork starts with no counts, so a number that has a count need not ask.
    def note(number)
      if (SEES_FORKS && @counts.key?(number)) || @owner == PID.call
        @counts[number] += 1
      else
        @told[number] ||= @hits.syswrite("#{number}\n")
      end
    end
  end

  module Forks
    def _fork = super.tap { |pid| $corral&.take_counts if pid.zero? }
  end
  Process.singleton_class.prepend(Forks) if Runtime::SEES_FORKS

  def self.attach(exchange) = $corral ||= Runtime.new(exchange)
end
