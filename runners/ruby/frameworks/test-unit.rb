# frozen_string_literal: true

module CorralRunner
  # Runs test-unit's suite with the unwanted tests pruned, so that each case starts up and shuts down as it always does.
  class Framework
    def initialize(patterns)
      @patterns = patterns
      @ids = {}.compare_by_identity
    end

    def collect(recorder)
      recorder.load_each(CorralRunner.files_matching(@patterns)) { |path| require path }
      return recorder.fail_to_load(@patterns.first, "These are not test-unit's tests.") unless defined?(::Test::Unit::AutoRunner)

      require "test/unit/collector/descendant"
      require "test/unit/ui/testrunnermediator"
      ::Test::Unit::AutoRunner.need_auto_run = false
      @suite = new_suite
    end

    def warm_up = nil
    def finish = nil

    def run(recorder)
      # A suite is used up by its run.
      suite = @suite || new_suite
      @suite = nil
      prune(suite, recorder)
      current = nil
      mediator = ::Test::Unit::UI::TestRunnerMediator.new(suite)
      mediator.add_listener(::Test::Unit::TestCase::STARTED_OBJECT) { |test| recorder.start(current = @ids[test]) }
      mediator.add_listener(::Test::Unit::TestResult::FAULT) { |fault| note(recorder, current, fault) }
      mediator.add_listener(::Test::Unit::TestCase::FINISHED_OBJECT) do
        recorder.finish(current)
        current = nil
        throw :finished if recorder.finished?
      end
      catch(:finished) { mediator.run }
    end

    private

    def new_suite
      ::Test::Unit::Collector::Descendant.new.collect.tap do |suite|
        CorralRunner.identify(tests_in(suite)) { |test| name_of(test) }.each { |id, test| @ids[test] = id }
      end
    end

    def suite?(test) = test.is_a?(::Test::Unit::TestSuite)
    def tests_in(suite) = suite.tests.flat_map { |test| suite?(test) ? tests_in(test) : test }

    def name_of(test)
      name = test.method_name.delete_prefix("test: ") + (test.data_label ? "[#{test.data_label}]" : "")
      [test.method(test.method_name).source_location&.first || @patterns.first, "#{test.class.name}##{name}"]
    end

    def prune(suite, recorder)
      suite.tests.select! { |test| suite?(test) ? prune(test, recorder).any? : recorder.wants?(@ids[test]) }
      suite.tests
    end

    def note(recorder, id, fault)
      if !fault.critical? then (recorder.skipped(id) if id && fault.is_a?(::Test::Unit::Omission))
      elsif !id then recorder.stray = CorralRunner.text(fault.long_display)
      else recorder.failed(id, fault.is_a?(::Test::Unit::Failure) ? "assertion" : "crash", fault.long_display)
      end
    end
  end
end
