//go:build extra

package app

import (
	"testing"

	"example.com/lib"
)

func TestExtra(t *testing.T) {
	if !lib.Extra(1) {
		t.Fatal("wrong")
	}
}
