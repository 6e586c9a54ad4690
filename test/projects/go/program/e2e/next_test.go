package e2e

import (
	"os/exec"
	"testing"
)

func TestNext(t *testing.T) {
	if output, _ := exec.Command("go", "run", "../cmd/next").CombinedOutput(); string(output) != "15\n" {
		t.Errorf("got %q", output)
	}
}
