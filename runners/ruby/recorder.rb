# frozen_string_literal: true

require_relative "runtime"

module CorralRunner
  EXCHANGE = ENV.fetch("CORRAL_EXCHANGE")
  ROOT = ENV.fetch("CORRAL_ROOT")

  def self.from_root(path) = File.expand_path(path).delete_prefix("#{ROOT}/")

  # Gives each test the id `FILE::NAME`, numbering those that share one.
  def self.identify(tests)
    seen = Hash.new(0)
    tests.to_h do |test|
      file, name = yield test
      id = "#{from_root(file)}::#{text(name).tr("\n", " ")}"
      [(seen[id] += 1) > 1 ? "#{id} (#{seen[id]})" : id, test]
    end
  end

  def self.text(string) = string.to_s.dup.force_encoding(Encoding::UTF_8).scrub

  # Keeps the account of one run of tests, the same way for every framework.
  class Recorder
    LOADING = "(loading)"
    MAX_MESSAGE = 3000

    attr_reader :request
    attr_writer :stray

    def initialize(request)
      @request = request
      @only = request["tests"]&.to_h { |test| [test, true] }
      @files = @only&.any? ? @only.keys.map { |test| file_of(test) }.uniq : request["files"]
      @skip = request.fetch("skip", [])
      @results = {}
      @counts = @outside = Hash.new(0)
      @elsewhere = []
      @failed = @stray = nil
      @runtime = CorralRunner.attach(EXCHANGE)
      @runtime.start(request["mutant"], request["trace"], request["stepLimit"])
      @runtime.announce("")
    end

    def finished? = @failed && request["bail"]

    def wants?(test)
      (!@only || @only.key?(test)) && !@skip.include?(test) && (!@files || @files.include?(file_of(test)))
    end

    # A test that is defined in a shared file may belong to any of them, so then all are loaded.
    def load_each(paths)
      by_name = paths.to_h { |path| [CorralRunner.from_root(path), path] }
      by_name.select! { |name, _| @files.include?(name) } if @files&.all? { |name| by_name.key?(name) }
      by_name.each do |name, path|
        yield File.expand_path(path) unless @skip.include?("#{name}::#{LOADING}")
      rescue Exception => e
        fail_to_load(name, e)
      end
    end

    def start(test)
      credit
      @counts = Hash.new(0)
      @results[test] = { id: test, status: "passed" }
      @runtime.announce(test)
    end

    def finish(test)
      credit
      failed(test, "timeout", "A loop ran away.") if @runtime.runaway
      @results[test][:hits] = @counts.sort.flatten if request["trace"]
      @counts = @outside
    end

    # Each call has the whole step limit to itself.
    def finish_call(call, observation)
      finish(call)
      @results[call][:observation] = observation
      @runtime.steps = 0
      @runtime.runaway = false
    end

    def skipped(test) = @results[test][:status] = "skipped"

    def failed(test, cause, error)
      result = (@results[test] ||= { id: test })
      @failed = true
      return if result[:status] == "failed"

      result.merge!(status: "failed", cause: @runtime.runaway ? "timeout" : cause, message: message_of(error))
    end

    def fail_to_load(file, error) = failed("#{file}::#{LOADING}", "crash", error)

    def reply
      credit
      hit = @runtime.hit || @elsewhere.include?(request["mutant"])
      { tests: @results.values, hit: hit, outside: @outside.sort.flatten, elsewhere: @elsewhere.uniq, steps: @runtime.steps,
        stray: @stray }.compact
    end

    private

    def file_of(test) = test.partition("::").first

    # Only a failure with no mutant is ever shown, and wording one may run the audited code.
    def message_of(error)
      return "" unless request["mutant"].between?(0, 1)

      said = error.is_a?(Exception) ? ["#{error.class}: #{error.message}", *error.backtrace&.first(5)] : [error]
      said.map { |line| CorralRunner.text(line) }.join("\n")[0, MAX_MESSAGE]
    end

    def credit
      elsewhere = @runtime.take_hits_elsewhere
      @elsewhere.concat(elsewhere)
      @runtime.take_counts.each { |number, count| @counts[number] += count }
      elsewhere.each { |number| @counts[number] += 1 }
    end
  end
end
