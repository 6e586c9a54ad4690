package orders

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestCancel(t *testing.T) {
	w := httptest.NewRecorder()
	Cancel(w, httptest.NewRequest("POST", "/orders/1", nil))
	if w.Code != http.StatusAccepted {
		t.Fatalf("status = %d", w.Code)
	}
}

func TestCheck(t *testing.T) {
	tests := []struct {
		name, user string
		bad        bool
	}{
		{name: "short", user: "bob", bad: false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if err := Check(tt.user, nil); (err != nil) != tt.bad {
				t.Errorf("Check() = %v", err)
			}
		})
	}
}

func TestPoints(t *testing.T) {
	if points(0) != 0 {
		t.Error("points")
	}
}
