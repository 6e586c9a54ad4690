require "test_helper"

class NoteTest < ActiveSupport::TestCase
  test "needs a title" do
    assert_not Note.new.valid?
  end
end
