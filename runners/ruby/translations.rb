# frozen_string_literal: true

module CorralRunner
  # I18n reads every locale when it is first asked. With Faker's that takes most of a second, in each fork.
  module Translations
    NAME = "i18n"

    class << self
      def loaded? = defined?(::I18n) && ::I18n.respond_to?(:backend) && ::I18n.backend.respond_to?(:initialized?) && ::I18n.backend.initialized?

      def load
        ::I18n.backend.eager_load!
      rescue StandardError
        # Each fork then meets the same error, if it asks.
      end
    end
  end
end
