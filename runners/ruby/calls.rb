# frozen_string_literal: true

module CorralRunner
  # Makes the calls of a witness search, and describes what each did as data.
  module Calls
    MAX_DEPTH = 4
    MAX_ITEMS = 40
    OPAQUE = { t: "opaque" }.freeze

    class << self
      def run(recorder)
        calls = recorder.request["calls"]
        calls.map { |call| call["file"] }.uniq.each { |file| load_file(file) }
        $stdout.reopen(File::NULL)
        $stderr.reopen(File::NULL)
        calls.each_with_index do |call, index|
          recorder.start(id = TestId.new("", index.to_s))
          recorder.finish_call(id, observe(call["steps"]))
        end
      end

      def describe(value, depth = 0)
        case value
        when nil then { t: "null" }
        when true, false then { t: "boolean", v: value }
        when Integer then { t: "int", v: value.to_s }
        when Float then { t: "float", v: value.to_s }
        when Symbol then { t: "printed", v: value.inspect }
        when String then value == CorralRunner.text(value) ? { t: "string", v: CorralRunner.text(value) } : OPAQUE
        when Module, Proc then OPAQUE
        else depth > MAX_DEPTH ? OPAQUE : describe_parts(value) { |part| describe(part, depth + 1) }
        end
      end

      # An error is the code's own if its line says `raise`.
      def describe_error(error, in_last_step)
        place = error.backtrace_locations&.first
        line = File.readlines(place.absolute_path)[place.lineno - 1] if place&.absolute_path&.start_with?(ROOT)
        is_own = in_last_step && CorralRunner.text(line).match?(/\b(raise|fail)\b/) && !error.is_a?(NameError)
        scope, _, name = error.class.name.to_s.rpartition("::")
        { t: "error", name: name, module: scope.gsub("::", "."), message: CorralRunner.text(error.message), native: !is_own }
      end

      private

      def load_file(file)
        require File.join(ROOT, file)
      rescue ScriptError, StandardError
        nil
      end

      def observe(steps)
        owner = result = values = nil
        done = 0
        steps.each do |step|
          result, values = take_step(owner, step, done.zero?)
          owner = result if (done += 1) == 1
        end
        after = values.map { |value| describe(value) }
        changed = after != arguments_of(steps.last).map { |value| describe(value) }
        { result: describe(result), args: changed ? after : nil }.compact
      rescue StandardError => e
        # An error while building the receiver is not the last step's doing.
        { threw: true, result: describe_error(e, done == steps.size - 1) }
      rescue Exception
        nil
      end

      def take_step(owner, step, is_first)
        mixin = step["name"][/\AObject\.new\.extend\((.*)\)\z/, 1]
        return [Object.new.extend(Object.const_get(mixin)), []] if mixin

        path, _, name = step["name"].rpartition(".")
        values = arguments_of(step)
        given = values.zip(step["args"] || [], step["names"] || []).select { |_, written| written }
        named, positional = given.partition { |_, _, parameter| parameter.start_with?("*") }
        keywords = named.to_h { |value, _, parameter| [parameter[1..].to_sym, value] }
        owner = path.empty? ? TOPLEVEL_BINDING.receiver : Object.const_get(path) if is_first
        [owner.__send__(is_first && path.empty? ? :__send__ : :public_send, name, *positional.map(&:first), **keywords), values]
      end

      def arguments_of(step) = (step["args"] || []).map { |value| value && make(value) }

      # Strings are frozen, as a literal in the written test may be.
      def make(value)
        held = value["v"]
        case value["t"]
        when "list", "tuple" then held.map { |each| make(each) }
        when "record" then held.to_h { |key, each| [key.match?(/\A:[a-z_]\w*\z/i) ? key[1..].to_sym : key, make(each)] }
        when "int", "bigint" then held.to_i
        when "float" then { "NaN" => Float::NAN, "Infinity" => Float::INFINITY, "-Infinity" => -Float::INFINITY }.fetch(held, held.to_f)
        else held.freeze
        end
      end

      def describe_parts(value, &block)
        return value.size > MAX_ITEMS ? OPAQUE : { t: "list", v: value.map(&block) } if value.instance_of?(Array)

        if value.instance_of?(Hash)
          keys = value.keys.map { |key| key.is_a?(Symbol) ? key.inspect : key }
          return OPAQUE unless keys.size <= MAX_ITEMS && keys.all? { |key| key.is_a?(String) && key.valid_encoding? }

          return { t: "record", v: keys.zip(value.values.map(&block)) }
        end
        names = value.is_a?(Struct) ? value.members : value.instance_variables.map { |name| name[1..] }
        readers = names.select { |name| value.respond_to?(name) && value.method(name).arity.zero? }
        { t: "instance", v: readers.first(MAX_ITEMS).map { |name| [".#{name}", yield(value.public_send(name))] } }
      end
    end
  end
end
