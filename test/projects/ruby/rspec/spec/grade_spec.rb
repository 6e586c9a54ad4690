RSpec.describe Grade do
  before(:context) { @scale = Grade.scale }

  it "has a scale" do
    expect(@scale).to eq([10, 20])
  end

  it "grades" do
    expect(Grade.letter(90)).to eq("pass")
  end

  it "grades" do
    expect(Grade.letter(10)).to eq("fail")
  end

  it { expect { Grade.letter(5) }.not_to raise_error }

  it "shouts in a child process" do
    expect(`ruby -Ilib -rgrade -e 'print Grade.shout("Hi")'`).to eq("HI")
  end
end
