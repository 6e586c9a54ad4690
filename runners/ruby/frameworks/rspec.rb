# frozen_string_literal: true

require "stringio"
require "rspec/core"

module CorralRunner
  # Runs RSpec's groups with the unwanted examples pruned, so that their hooks run as they always do.
  class Framework
    OBJECTION = /ExpectationNotMet|MockExpectationError|MultipleException|PendingExampleFixed|Minitest::Assertion/
    LAZY = %w[RSpec::Matchers::BuiltIn RSpec::Mocks RSpec::Mocks::Matchers].freeze

    def initialize(args)
      @args = args
      @said = StringIO.new
      @ids = {}.compare_by_identity
    end

    def collect(recorder)
      $0 = "rspec"
      RSpec::Core::Runner.disable_autorun!
      RSpec.configuration.backtrace_exclusion_patterns << Regexp.union(File.dirname(__dir__))
      RSpec::Core::Runner.new(RSpec::Core::ConfigurationOptions.new(@args)).configure(@said, @said)
      return recorder.fail_to_load(".rspec", @said.string) if world.wants_to_quit

      recorder.load_each(RSpec.configuration.files_to_run.uniq) { |path| load path }
      world.announce_filters
      examples = world.example_groups.flat_map(&:descendant_filtered_examples)
      CorralRunner.identify(examples) { |example| name_of(example) }.each { |id, example| @ids[example] = id }
      RSpec.configuration.reporter.register_listener(self, :example_started, :example_finished)
    end

    # Loads once what RSpec would load in each fork: its formatters, matchers, and the differ for a failure's message.
    def warm_up
      RSpec.configuration.reporter.publish(:corral_warm_up)
      LAZY.each do |name|
        owner = Object.const_get(name) if Object.const_defined?(name)
        # `Output` brings in Tempfile, which the project's code could then use without requiring it.
        (owner.constants - [:Output]).each { |constant| owner.const_get(constant) } if owner
      end
      RSpec::Support.const_get(:Differ)
    rescue NameError, LoadError
      # Another version of RSpec loads them when it needs them.
    end

    def run(recorder)
      @recorder = recorder
      forget_last_run if @has_run
      @has_run = true
      groups = world.ordered_example_groups
      groups.flat_map(&:descendants).each { |group| world.filtered_examples[group].select! { |each| recorder.wants?(@ids[each]) } }
      groups.flat_map(&:descendants).each { |group| group.instance_variable_set(:@descendant_filtered_examples, nil) }
      RSpec.configuration.with_suite_hooks do
        groups.each { |group| group.run(RSpec.configuration.reporter) if group.descendant_filtered_examples.any? }
      end
      recorder.stray = CorralRunner.text(@said.string) if world.non_example_failure
    end

    def finish = nil

    # A shared example is declared in another file than the one that runs it.
    def example_started(notification)
      file, runner, line = notification.example.metadata.values_at(:file_path, :rerun_file_path, :line_number)
      @recorder.start(@ids[notification.example], (line if file == runner))
    end

    def example_finished(notification)
      id = @ids[notification.example]
      result = notification.example.execution_result
      @recorder.skipped(id) if result.example_skipped?
      @recorder.failed(id, cause_of(result.exception), result.exception) if result.status == :failed
      @recorder.finish(id)
      world.wants_to_quit = true if @recorder.finished?
    end

    private

    def world = RSpec.world

    # An example keeps its failure, and so could never pass again.
    def forget_last_run
      world.wants_to_quit = false
      @ids.each_key do |example|
        next unless example.execution_result.status

        example.instance_variable_set(:@exception, nil)
        example.metadata[:execution_result] = RSpec::Core::Example::ExecutionResult.new
      end
    end

    def cause_of(error) = error.class.ancestors.any? { |type| OBJECTION.match?(type.name) } ? "assertion" : "crash"

    def name_of(example)
      name, line = example.metadata.values_at(:full_description, :line_number)
      [example.metadata[:rerun_file_path], example.metadata[:description].to_s.empty? ? "#{name.strip} at line #{line}" : name]
    end
  end
end
