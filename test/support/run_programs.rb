# frozen_string_literal: true

# Runs each [code, active switch] of the input. Prints what each gave to `out`, then the kind of error that ended it.
require "json"

def run(code, active)
  output = []
  $corral = $corral_watched = ->(number) { number == active }
  $corral.define_singleton_method(:step) { |_number| nil }
  scope = Object.new
  scope.define_singleton_method(:out) { |value| output << value }
  begin
    scope.instance_eval(code.sub(/require .*?watch\(\d+\); /, ""))
  rescue StandardError, SyntaxError => e
    output << e.class
  end
  output.inspect
end

$VERBOSE = nil
puts JSON.generate(JSON.parse($stdin.read).map { |each| run(*each) })
