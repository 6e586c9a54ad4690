ActiveRecord::Schema.define do
  create_table :notes, force: true do |table|
    table.string :title
    table.boolean :archived, default: false
  end
end
