class Note < ActiveRecord::Base
  validates :title, presence: true
  before_save :strip_title

  def strip_title
    self.title = title.strip
  end
end
