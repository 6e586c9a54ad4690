package things

import "testing"

func TestThings(t *testing.T) {
	if !(&Pair[int]{[]int{1, 2}}).Full() || Join("a", "b") != "ab" || Shout("a") != "A" {
		t.Error("wrong")
	}
	if Size(41) != "big" || Size(1) != "70" || Count([][]int{{1, 2}}) != 3 || !Fails(func() { panic("") }) {
		t.Fatal("wrong")
	}
}

func TestFirst(t *testing.T) {
	t.Parallel()
	t.Run("one/item", func(t *testing.T) { First("a") })
}
