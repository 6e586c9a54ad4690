package divide

import "testing"

func TestDivide(t *testing.T) {
	got, err := Divide(6, 2)
	if err != nil || got != 3 {
		t.Fatalf("Divide(6, 2) = %v, %v, want 3", got, err)
	}
}
