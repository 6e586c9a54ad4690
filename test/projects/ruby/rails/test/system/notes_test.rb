require "a_browser"
