# frozen_string_literal: true

# Speaks Corral's runner protocol for Ruby. No test ever runs in a process that outlives its request.
#
# This process loads none of the project. The collector with no mutant is kept beside the latest one with some.

require_relative "collector"
require_relative "frameworks/#{ARGV.shift}"

module CorralRunner
  class Server
    def initialize(framework)
      @framework = framework
      @collectors = {}
      @current = nil
    end

    def serve(corral)
      corral.puts JSON.generate({ abilities: { state: "forked" }, groups: [{ name: "tests" }] })
      while (line = corral.gets)
        corral.puts answer(line, JSON.parse(line))
      end
    end

    private

    def answer(line, request)
      case request["kind"]
      when "sweep" then sweep(request["paths"])
      when "load" then load_for(request)
      else @current&.alive? ? @current.ask(line) : JSON.generate({ unloaded: true })
      end
    end

    def load_for(request)
      plain = request["mutants"].empty?
      @collectors.reject! { |kind, kept| (request["anew"] || (kind == plain && !kept.serves?(request))) && (kept.close || true) }
      @current = (@collectors[plain] ||= Collector.new(@framework, request))
      @current.loaded
    end

    # FileUtils is not loaded, since the project's code could then use it without requiring it.
    def sweep(paths)
      paths.reverse_each do |path|
        File.lstat(path).directory? ? Dir.rmdir(path) : File.unlink(path)
      rescue SystemCallError
        # Corral sees what is left.
      end
      "{}"
    end
  end

  Server.new(Framework.new(ARGV.slice!(0..))).serve(UNIXSocket.new(File.join(EXCHANGE, "socket")))
end
