# frozen_string_literal: true

# Runs each [code, active switch] of the input. Prints what each gave to `out`, then the kind of error that ended it.
# With "trace" for a switch, it also prints the numbers that were reached.
require "json"
require "tmpdir"
require_relative "../../runners/ruby/runtime"

def run(code, active)
  output = []
  $corral.start(active == "trace" ? [] : [active], active == "trace", 0, false)
  scope = Object.new
  scope.define_singleton_method(:out) { |value| output << value }
  begin
    scope.instance_eval(code.sub(/require .*?attach\(.*?\)/, "$corral"))
  rescue StandardError, SyntaxError => e
    output << e.class
  end
  active == "trace" ? [output.inspect, [], [], $corral.take_reached] : output.inspect
end

$VERBOSE = nil
Dir.mktmpdir do |exchange|
  %w[state hits current].each { |name| File.write(File.join(exchange, name), "0 0\n") }
  CorralRunner.attach(exchange)
end
puts JSON.generate(JSON.parse($stdin.read).map { |each| run(*each) })
