# frozen_string_literal: true

# Speaks Corral's runner protocol for Ruby. No test ever runs in a process that outlives its request.
#
# This process loads none of the project. A fresh request gets a fork of it, which loads the tests and
# runs them. The others go to the collector, a fork that has loaded them once and forks for each.

require "json"
require "socket"
require_relative "recorder"
require_relative "calls"
require_relative "frameworks/#{ARGV.shift}"

module CorralRunner
  class Server
    NO_MUTANT = { "mutant" => 0, "trace" => false, "bail" => false, "stepLimit" => 0 }.freeze
    DIED = JSON.generate({ tests: [], hit: true, died: "" })
    THREADS = "Loading the tests starts a thread, which a fork would lose, so each mutant loads them again."

    def initialize(framework)
      @framework = framework
      @collector = nil
      @can_fork = true
      @reply = File.open(File.join(EXCHANGE, "reply"), "w+b")
    end

    def serve(corral)
      corral.puts JSON.generate({ units: ["tests"], startup: [] })
      while (line = corral.gets)
        corral.puts answer(line, JSON.parse(line))
      end
    end

    private

    def answer(line, request)
      @collector = @collector&.close if request["changed"]
      @collector ||= start_collector(request) if !request["fresh"] && @can_fork
      if request["fresh"] || !@can_fork
        reply_from_fork { run(Recorder.new(request).tap { |recorder| @framework.collect(recorder) }) }
      else
        @collector.puts line
        @collector.gets || DIED
      end
    end

    def run(recorder)
      request = recorder.request
      if request["twice"]
        @framework.run(recorder)
        recorder = Recorder.new(request)
      end
      (request["calls"] ? Calls : @framework).run(recorder) unless recorder.finished?
      @reply.pwrite(JSON.generate(@can_fork ? recorder.reply : recorder.reply.merge(note: THREADS)), 0)
    end

    # It leaves by `exit!`, past the handlers that a framework or a coverage tool has registered.
    def apart
      fork do
        Process.setpgid(0, 0)
        yield
      rescue Exception => e
        warn e.full_message
      ensure
        exit!
      end
    end

    # Whatever the fork started is ended with it.
    def reply_from_fork(&work)
      @reply.truncate(0)
      pid = Process.wait(apart(&work))
      begin
        Process.kill(:KILL, -pid)
      rescue SystemCallError
        # The group has no member left.
      end
      @reply.size.zero? ? DIED : @reply.pread(@reply.size, 0)
    end

    def start_collector(request)
      near, far = UNIXSocket.pair
      Process.detach(apart { collect_and_serve(far.tap { near.close }, request) })
      far.close
      @can_fork = near.gets == "true\n"
      near
    end

    def collect_and_serve(channel, request)
      @framework.collect(Recorder.new(NO_MUTANT.merge("skip" => request.fetch("skip", []))))
      @framework.warm_up
      channel.puts Thread.list.reject { |thread| thread.name == "Timeout" }.one?
      # A fork that collects garbage copies every page, so it starts with room to spare.
      GC.start
      while (line = channel.gets)
        channel.puts(reply_from_fork { run(Recorder.new(JSON.parse(line))) })
      end
    end
  end

  Server.new(Framework.new(ARGV.slice!(0..))).serve(UNIXSocket.new(File.join(EXCHANGE, "socket")))
end
