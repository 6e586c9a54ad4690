require "simplecov"
SimpleCov.minimum_coverage 100
SimpleCov.start

require "grade"
