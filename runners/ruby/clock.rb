# frozen_string_literal: true

module CorralRunner
  # Counts what tests sleep, and can skip it. It replaces `sleep` and the readings of the time, in a fork that runs tests.
  module Clock
    PER_SECOND = { float_second: 1, float_millisecond: 1e3, float_microsecond: 1e6, second: 1, millisecond: 1e3, microsecond: 1e6,
                   nanosecond: 1e9 }.freeze
    CHILDREN = "/proc/thread-self/children"
    READ = File.method(:read)

    class << self
      attr_reader :ahead

      # The block is told the seconds of each sleep, before they pass.
      def watch(jumps, &on_sleep)
        @jumps = jumps
        @on_sleep = on_sleep
        return if @ahead

        @ahead = 0
        replace_sleep
        shift_readings if jumps
      end

      # Whether this sleep was skipped.
      def skip?(seconds)
        return false unless seconds.is_a?(Numeric) && seconds.positive? && Thread.current == Thread.main

        skips = @jumps && alone?
        @on_sleep.call(seconds, skips)
        @ahead += seconds if skips
        skips
      end

      # `Time.now` may call `Time.new`, and only one of them may add to the time.
      def shifted
        return yield if Thread.current[:corral_shifts]

        begin
          Thread.current[:corral_shifts] = true
          yield + @ahead
        ensure
          Thread.current[:corral_shifts] = nil
        end
      end

      private

      def alone? = Thread.list.size == 1 && File.exist?(CHILDREN) && READ.call(CHILDREN).empty?

      def replace_sleep
        real = Kernel.method(:sleep)
        verbose = $VERBOSE
        $VERBOSE = nil
        Kernel.define_method(:sleep) { |*args| Clock.skip?(args.first) ? args.first.round : real.call(*args) }
        Kernel.send(:module_function, :sleep)
        $VERBOSE = verbose
      end

      def shift_readings
        Time.singleton_class.prepend(ShiftedTime)
        Process.singleton_class.prepend(ShiftedProcess)
        DateTime.singleton_class.prepend(ShiftedDateTime) if defined?(DateTime)
      end
    end

    module ShiftedTime
      def now(...) = Clock.shifted { super }

      def new(*args, **options) = args.empty? ? Clock.shifted { super } : super
    end

    module ShiftedDateTime
      def now(...) = super + (Clock.ahead.to_r / 86_400)
    end

    module ShiftedProcess
      def clock_gettime(clock, unit = :float_second)
        reading = super
        ahead = Clock.ahead * PER_SECOND.fetch(unit || :float_second)
        reading + (reading.is_a?(Integer) ? ahead.round : ahead)
      end
    end
  end
end
