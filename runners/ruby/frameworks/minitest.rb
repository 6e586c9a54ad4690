# frozen_string_literal: true

module CorralRunner
  # Runs minitest's tests one by one, past its reporters.
  class Framework
    def initialize(patterns)
      @patterns = patterns
      @tests = {}
    end

    def collect(recorder)
      recorder.load_each(CorralRunner.files_matching(@patterns)) { |path| require path }
      return recorder.fail_to_load(@patterns.first, "These are not minitest's tests.") unless defined?(::Minitest::Runnable)

      ::Minitest.seed = 0 if ::Minitest.respond_to?(:seed=)
      srand 0
      tests = ::Minitest::Runnable.runnables.shuffle.flat_map { |suite| suite.runnable_methods.map { |name| [suite, name] } }
      @tests = CorralRunner.identify(tests) do |suite, name|
        [suite.instance_method(name).source_location&.first || @patterns.first, "#{suite.name}##{name.sub(/\Atest_\d{4}_/, "")}"]
      end
    end

    def warm_up = nil

    # `autorun` would start the tests again as the process ends. It is left to run only the `after_run` hooks.
    def finish = ::Minitest.define_singleton_method(:run) { |*| true }

    def run(recorder)
      wanted = @tests.select { |id, _| recorder.wants?(id) }
      wanted.group_by { |_, (suite, _)| suite }.each do |suite, tests|
        # Libraries hang a class's own hooks on this method, and report their failures.
        reporter = Reporter.new(->(result) { tests.each { |id, _| recorder.failed(id, "crash", result.failure) } })
        suite.with_info_handler(reporter) { run_each(recorder, tests) }
        break if recorder.finished?
      end
    end

    private

    Reporter = Struct.new(:on_failure) do
      def prerecord(*) = nil
      def record(result) = (on_failure.call(result) if result.failure && !result.skipped?)
    end

    def run_each(recorder, tests)
      tests.each do |id, (suite, name)|
        recorder.start(id)
        note(recorder, id, suite.new(name).run.failure)
        recorder.finish(id)
        break if recorder.finished?
      end
    end

    def note(recorder, id, failure)
      case failure
      when ::Minitest::Skip then recorder.skipped(id)
      when ::Minitest::UnexpectedError
        recorder.failed(id, failure.error.class.name.to_s.end_with?("ExpectationError") ? "assertion" : "crash", failure.error)
      when ::Minitest::Assertion then recorder.failed(id, "assertion", failure)
      end
    end
  end
end
