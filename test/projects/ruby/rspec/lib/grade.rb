module Grade
  module_function

  def letter(score)
    raise ArgumentError, "score is negative" if score.negative?

    score >= 50 ? "pass" : "fail"
  end

  def scale
    [1, 2].map { |step| step * 10 }
  end

  def shout(text)
    text.upcase
  end
end
