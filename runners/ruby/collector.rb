# frozen_string_literal: true

require "socket"
require_relative "calls"
require_relative "forking"
require_relative "recorder"
require_relative "observer"
require_relative "translations"

module CorralRunner
  # A fork that has loaded the tests, and forks again for each run.
  class Collector
    DIED = JSON.generate({ died: true })
    REPLY = File.open(File.join(EXCHANGE, "reply"), "w+b")

    class << self
      attr_accessor :last_words
    end
    # It is registered before the project's handlers, and so runs after them.
    at_exit { Collector.last_words&.call($!) }

    attr_reader :loaded

    def self.key_of(request) = [request["mutants"], request["files"], request["skip"].select { |test| test["name"].empty? }]

    def initialize(framework, request)
      @framework = framework
      @key = Collector.key_of(request)
      @channel, far = UNIXSocket.pair
      @pid = apart { load_and_serve(far, request) }
      far.close
      @loaded = @channel.gets || reply_of(@pid).tap { @pid = nil }
      @account = JSON.parse(@loaded)
    end

    def alive? = !@pid.nil?

    def serves?(request) = alive? && @account["tests"]&.empty? && !request["anew"] && @key == Collector.key_of(request)

    def ask(line)
      @channel.puts line
      (@channel.gets unless @account["note"]) || reply_of(@pid).tap { @pid = nil }
    end

    def close
      @channel.close
      reply_of(@pid) if alive? && Process.kill(:KILL, @pid)
    end

    private

    def load_and_serve(channel, request)
      @framework.collect(recorder = Recorder.new(request))
      reply = recorder.reply
      @framework.warm_up
      obstacle = Forking.obstacle
      Forking.close_connections unless obstacle
      channel.puts TO_JSON.call(obstacle ? reply.merge(note: obstacle) : reply)
      # A fork that collects garbage copies every page, so it starts with room to spare.
      GC.start if request["mutants"].empty?
      while (line = channel.gets)
        return run(JSON.parse(line)) if obstacle

        channel.puts JSON.parse(line)["imports"] ? run_primed(line, channel) : run_in_fork(line)
      end
    end

    # A fork that has also loaded what the baseline loaded late, for runs of chosen tests. It ends with its collector.
    def prime(inherited)
      near, far = UNIXSocket.pair
      apart do
        [near, inherited].each(&:close)
        Translations.load
        GC.start
        while (line = far.gets)
          far.puts run_in_fork(line)
        end
      end
      far.close
      near
    end

    def run_primed(line, channel)
      (@primed ||= prime(channel)).puts line
      @primed.gets || DIED
    end

    def run_in_fork(line) = reply_of(apart { run(JSON.parse(line)) })

    def run(request)
      recorder = Recorder.new(request)
      may_load_late = request["compares"] && !Translations.loaded?
      (request["calls"] ? Calls : @framework).run(recorder)
      recorder.late_imports = [Translations::NAME] if may_load_late && Translations.loaded?
      leave(recorder.reply.merge(retests: retest(recorder.retests))) if recorder.finished? || !request["toTheEnd"]
      @framework.finish
      pid = Process.pid
      Collector.last_words = lambda do |error|
        recorder.stray = "The run did not end well: #{CorralRunner.text(error)}" if error && !(error.is_a?(SystemExit) && error.success?)
        leave(recorder.reply) if Process.pid == pid
      end
    end

    # Stops at the first run that does not do as it should.
    def retest(requests)
      requests.each_with_object([]) do |request, results|
        @framework.run(recorder = Recorder.new(request))
        result = recorder.reply[:tests].first
        results << result if result
        break results unless result && result[:status] == (request["mutants"].empty? ? "passed" : "failed")
      end
    end

    def leave(reply)
      REPLY.pwrite(TO_JSON.call(reply), 0)
      exit!
    end

    # Unless it is to run to the end, a fork leaves past the handlers that a framework or the project has registered.
    def apart
      fork do
        Process.setpgid(0, 0)
        yield
        exit! unless Collector.last_words
      rescue SystemExit => e
        exit!(e.status)
      rescue Exception => e
        warn e.full_message
        exit!
      end
    end

    # Whatever the fork started is ended with it.
    def reply_of(pid)
      _, status = Process.wait2(pid)
      begin
        Process.kill(:KILL, -pid)
      rescue SystemCallError
        # The group has no member left.
      end
      (REPLY.size.zero? ? TO_JSON.call({ died: true, quit: status.success? == true }) : REPLY.pread(REPLY.size, 0)).tap { REPLY.truncate(0) }
    end
  end
end
