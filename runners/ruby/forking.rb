# frozen_string_literal: true

module CorralRunner
  # Whether a fork of this process would lack something that the loaded tests need.
  module Forking
    THREADS = "Loading the tests starts a thread, which a fork would lose, so each mutant loads them again."
    DATABASE = "Active Record keeps its database in memory, which a fork would lose, so each mutant loads the tests again."
    UNSEEN = "On this system nothing shows whether a fork of the loaded tests is safe, so each mutant loads them again."
    # By where they were started: threads that Timeout starts anew in a fork, and that only free memory for concurrent-ruby.
    HOUSEKEEPER = %r{/(timeout|concurrent/atomic/ruby_thread_local_var)\.rb:}
    IN_MEMORY = /:memory:|mode=memory/
    SHOWS_THREADS = File.directory?("/proc/self/task")

    class << self
      # On macOS a gem may have started native threads or Objective-C, and either can crash a fork.
      def obstacle
        return UNSEEN unless SHOWS_THREADS
        return THREADS unless (Thread.list - [Thread.current]).all? { |thread| dispensable?(thread) }

        DATABASE if pools.any? { |pool| IN_MEMORY.match?(pool.db_config.database.to_s) }
      end

      # A fork would open its own anyway, and a private database is put back only while nothing is connected.
      def close_connections = pools.each(&:disconnect!)

      private

      # `fork_safe` is how a library, such as Active Record, tells a forking server that its thread may be lost.
      def dispensable?(thread) = thread.thread_variable_get(:fork_safe) || HOUSEKEEPER.match?(thread.inspect)

      # Active Record drops its connections in a fork, and opens new ones.
      def pools
        return [] unless defined?(::ActiveRecord::ConnectionAdapters::PoolConfig)

        ObjectSpace.each_object(::ActiveRecord::ConnectionAdapters::PoolConfig).to_a
      end
    end
  end
end
