package app

import (
	"os"
	"testing"

	"example.com/lib"
)

var want []byte

func TestMain(m *testing.M) {
	want, _ = os.ReadFile("testdata/want.txt")
	os.Exit(m.Run())
}

func TestCountdown(t *testing.T) {
	if lib.Countdown(3) != len(want)-1 {
		t.Fatal("wrong")
	}
}
