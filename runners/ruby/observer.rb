# frozen_string_literal: true

module CorralRunner
  # Describes what a watched test could assert on, as lines in the exchange folder's `sightings`.
  module Observer
    MAX_DEPTH = 4
    MAX_ITEMS = 30
    MAX_TEXT = 20_000
    THROWN = -2
    MARK = -3
    OPAQUE = Calls::OPAQUE
    FLASH = "ActionDispatch::Flash::FlashHash"
    LIBRARY_READERS = {
      "StringIO" => %w[string],
      "ActionDispatch::TestResponse" => %w[status redirect_url body],
      "Mail::Message" => %w[to subject]
    }.freeze
    SIGHTINGS = File.open(File.join(EXCHANGE, "sightings"), "ab")

    class << self
      def watch(experiment, getters)
        @getters = getters
        look(experiment, -1, [])
        yield
      rescue Exception => e
        report(experiment, -1, THROWN, StandardError === e ? Calls.describe_error(e, true) : OPAQUE)
        raise
      end

      def look(experiment, step, subjects)
        report(experiment, step, MARK, OPAQUE)
        subjects.each_with_index { |read, index| report(experiment, step, index, view(0, &read)) }
      end

      def see(experiment, step, subject, result)
        report(experiment, step, subject, view(0) { result })
        result
      end

      private

      def report(*place, value) = SIGHTINGS.syswrite("#{place.join(" ")} #{TO_JSON.call(value)}\n")

      def view(depth)
        case (value = yield)
        when String then value.size > MAX_TEXT ? OPAQUE : Calls.describe(value)
        when nil, true, false, Numeric, Symbol, Module, Proc then Calls.describe(value)
        else depth > MAX_DEPTH ? OPAQUE : inside(value, depth + 1)
        end
      rescue StandardError, ScriptError
        OPAQUE
      end

      def inside(value, depth)
        kind = Runtime::CLASS_OF.bind_call(value)
        return (value.size > MAX_ITEMS ? OPAQUE : { t: "list", v: value.map { |each| view(depth) { each } } }) if kind == Array
        return keyed(value, kind == Hash && value.size <= MAX_ITEMS ? "record" : "lookup", depth) if kind <= Hash
        return keyed(value.to_hash.transform_keys(&:to_sym), "lookup", depth) if kind.name == FLASH

        { t: "instance", v: stubs_of(value, depth) + read(value, readers_of(value, kind), depth)  }
      end

      def read(value, names, depth) = names.first(MAX_ITEMS).map { |name| [".#{name}", view(depth) { value.public_send(name) }] }

      def record?(value) = defined?(::ActiveRecord::Persistence) && ::ActiveRecord::Persistence === value

      # A row's number depends on the tests that ran before.
      def columns_of(record) = record.attribute_names.grep_v(/(\A|_)id\z/)

      def keyed(hash, tag, depth)
        keys = hash.keys.select { |key| Symbol === key || String === key }
        pairs = keys.first(MAX_ITEMS).map { |key| [Symbol === key ? key.inspect : key, view(depth) { hash[key] }] }
        { t: keys.size == hash.size ? tag : "lookup", v: pairs }
      end

      # Of a library's objects only a response, a message and a buffer are looked into.
      def readers_of(value, kind)
        return LIBRARY_READERS[kind.name] if LIBRARY_READERS.key?(kind.name)
        return %w[status headers body] if kind.name.to_s.end_with?("Response") && value.respond_to?(:status)
        return value.members if kind < Struct

        names = value.instance_variables.map { |name| name[1..] } | @getters
        own = names.select do |name|
          reader = kind.public_method_defined?(name) && kind.instance_method(name)
          reader && reader.arity.zero? && reader.source_location&.first&.start_with?(ROOT)
        end
        record?(value) ? own | columns_of(value) : own
      end

      # Each method that RSpec has stubbed, with its calls.
      def stubs_of(value, depth)
        return [] unless defined?(::RSpec::Mocks) && ::RSpec::Mocks.space.registered?(value)

        proxy = ::RSpec::Mocks.space.proxy_for(value)
        proxy.instance_variable_get(:@method_doubles).keys.map do |name|
          calls = proxy.instance_variable_get(:@messages_received).select { |message,| message == name }
          arguments = calls.each_with_index.map { |(_, args), index| [".call#{index}", view(depth) { args }] }
          [".#{name}", { t: "mock", v: [[".count", Calls.describe(calls.size)], *arguments] }]
        end
      end
    end
  end
end
