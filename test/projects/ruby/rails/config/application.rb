require "bundler/setup"
require "rails"
require "active_record/railtie"
require "action_controller/railtie"
require "rails/test_unit/railtie"

class Notebook < Rails::Application
  config.load_defaults 6.1
  config.eager_load = false
  config.action_controller.allow_forgery_protection = false
end
