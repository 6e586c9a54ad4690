# frozen_string_literal: true

require "json"
require_relative "clock"
require_relative "runtime"

module CorralRunner
  EXCHANGE = ENV.fetch("CORRAL_EXCHANGE")
  ROOT = ENV.fetch("CORRAL_ROOT")
  # Tests may stub these.
  TO_JSON = JSON.method(:generate)
  CLOCK = Process.method(:clock_gettime)

  # An empty name stands for the file itself, as it loads.
  TestId = Struct.new(:file, :name)

  def self.from_root(path) = File.expand_path(path).delete_prefix("#{ROOT}/")

  # A pattern after `!` takes files away.
  def self.files_matching(patterns)
    patterns.reduce([]) { |files, pattern| pattern.start_with?("!") ? files - Dir[pattern[1..]] : files | Dir[pattern].sort }
  end

  # Gives each test its id, numbering those that share a name.
  def self.identify(tests)
    seen = Hash.new(0)
    tests.to_h do |test|
      file, name = yield test
      id = TestId.new(from_root(file), text(name).tr("\n", " "))
      [(seen[id] += 1) > 1 ? TestId.new(id.file, "#{id.name} (#{seen[id]})") : id, test]
    end
  end

  def self.text(string) = string.to_s.dup.force_encoding(Encoding::UTF_8).scrub

  # Keeps the account of one request, the same way for every framework.
  class Recorder
    HARMLESS = 1
    MAX_MESSAGE = 3000

    attr_reader :request
    attr_writer :stray, :late_imports

    def initialize(request)
      @request = request
      @tracing = request["kind"] == "trace" || request["trace"]
      @only, @skip = [request["tests"], request["skip"] || []].map { |ids| ids&.to_h { |id| [TestId.new(id["file"], id["name"]), id] } }
      @files = request["files"]
      @results = {}
      @calls = []
      @reached = @outside = []
      @all = []
      @elsewhere = []
      @steps = 0
      @failed = @finished = @stray = @late_imports = nil
      @runtime = CorralRunner.attach(EXCHANGE)
      @runtime.start(request["mutants"], @tracing, request["stepLimit"], request["kind"] == "load")
      @runtime.announce("")
      @waited = @skipped = 0
      Clock.watch(request["jumps"]) { |*sleep| note_sleep(*sleep) } if request["jumps"] || (request["kind"] == "trace" && request["compares"])
    end

    # The requests for running the first test that failed again, with the mutants off and on.
    def retests
      test, result = @results.find { |_, each| each[:status] == "failed" }
      return [] if !test || result[:cause] == "timeout"

      again = request.merge("kind" => "trace", "tests" => [{ "file" => test.file, "name" => test.name }])
      (@only&.dig(test, "retests") || []).map { |state| state == "on" ? again : again.merge("mutants" => []) }
    end

    def finished? = @finished

    def wants?(test) = (!@only || @only.key?(test)) && !@skip.key?(test) && (!@files || @files.include?(test.file))

    # A test that is defined in a shared file may belong to any of them, so then all are loaded.
    def load_each(paths)
      by_name = paths.to_h { |path| [CorralRunner.from_root(path), path] }
      by_name.select! { |name, _| @files.include?(name) } if @files&.all? { |name| by_name.key?(name) }
      by_name.each do |name, path|
        yield File.expand_path(path) unless @skip.key?(TestId.new(name, ""))
      rescue Exception => e
        fail_to_load(name, e)
      end
    end

    # `line` is where its file declares it.
    def start(test, line = nil)
      credit
      take_steps
      @reached = []
      @began = now if @tracing
      @waited = 0
      @current = test
      @results[test] = { id: test.to_h, status: "passed", line: line }.compact
      @runtime.announce(TO_JSON.call(test.to_h))
    end

    # Each test has the whole step limit to itself.
    def finish(test)
      credit
      failed(test, "timeout", "A loop ran away.") if @runtime.runaway
      steps = take_steps
      @results[test].merge!(reached: @reached.uniq, steps: steps, ms: now - @began, waitedMs: 1000 * @waited.to_f) if @tracing
      @reached = @outside
      @runtime.runaway = false
    end

    def finish_call(call, observation)
      finish(call)
      result = @results.delete(call)
      @calls << { observation: (observation if result[:status] == "passed"), reached: result[:reached] }.compact
    end

    def skipped(test) = @results[test][:status] = "skipped"

    def failed(test, cause, error)
      result = (@results[test] ||= { id: test.to_h })
      @failed = true
      return if result[:status] == "failed"

      runaway = @runtime.runaway
      result.merge!(status: "failed", cause: runaway ? "timeout" : cause, runaway: runaway, message: message_of(error))
      @finished ||= request["bail"] || (request["bailOn"] && result[:message]&.match?(request["bailOn"]))
    end

    def fail_to_load(file, error) = failed(TestId.new(file, ""), "crash", error)

    def reply
      credit
      take_steps
      @stray ||= "A loop ran away outside any test." if @runtime.runaway && !@failed
      { tests: @results.values, calls: @calls, acted: request["mutants"] & @all, outside: @outside.uniq,
        elsewhere: @elsewhere.uniq, steps: @steps, stray: @stray, lateImports: @late_imports }.compact
    end

    private

    def now = CLOCK.call(Process::CLOCK_MONOTONIC, :float_millisecond)

    def note_sleep(seconds, skipped)
      @waited += seconds
      @skipped += seconds if skipped
      return unless @current && 1000 * @skipped > request["deadlineMs"]

      failed(@current, "timeout", "The test would wait past the deadline.")
      raise Runaway
    end

    def take_steps = @runtime.steps.tap { |steps| @steps, @runtime.steps = @steps + steps, 0 }

    # Only a failure with no mutant is ever shown, and wording one may run the audited code.
    def message_of(error)
      return "" unless request["mutants"].all?(HARMLESS)

      said = error.is_a?(Exception) ? ["#{error.class}: #{error.message}", *error.backtrace&.first(5)] : [error]
      said.map { |line| CorralRunner.text(line) }.join("\n")[0, MAX_MESSAGE]
    end

    def credit
      elsewhere = @runtime.take_hits_elsewhere
      reached = @runtime.take_reached + elsewhere
      @elsewhere.concat(elsewhere)
      [@reached, @all].each { |list| list.concat(reached) }
    end
  end
end
