require "test_helper"

class NotesTest < ActionDispatch::IntegrationTest
  test "creates a note" do
    assert_difference "Note.count" do
      post notes_path, params: { title: "Garden" }
    end
  end

  test "archives a note" do
    note = notes(:shopping)
    delete note_path(note)
    assert_response :ok
  end
end
