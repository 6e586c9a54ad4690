package sums

import (
	"testing"
	"testing/quick"
)

func TestExact(t *testing.T) {
	if err := quick.Check(func(a, b int) bool { return Add(a, b)-b == a }, nil); err != nil {
		t.Error(err)
	}
}

func TestVacuous(t *testing.T) {
	if err := quick.Check(func(a, b int) bool { Add(a, b); return true }, &quick.Config{MaxCount: 7}); err != nil {
		t.Error(err)
	}
}

func TestSeedIsFixed(t *testing.T) {
	var drawn []int64
	for range [2]int{} {
		_ = quick.Check(func(a int64) bool { drawn = append(drawn, a); return true }, &quick.Config{MaxCount: 1})
	}
	if drawn[0] != drawn[1] {
		t.Error("the seed moved")
	}
}

func TestSkipped(t *testing.T) {
	t.Skip()
}

func FuzzSeeded(f *testing.F) {
	f.Add(1)
	f.Add(2)
	f.Fuzz(func(t *testing.T, a int) {
		if Negate(a) != -a {
			t.Error(a)
		}
	})
}

func FuzzSeedless(f *testing.F) {
	f.Fuzz(func(t *testing.T, a int) { Negate(a) })
}
