package orders

import (
	"errors"
	"net/http"
)

func Cancel(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusAccepted)
}

func Check(user string, known func(string) bool) error {
	if len(user) > 8 {
		return errors.New("too long")
	}
	return nil
}

func points(total int) int {
	return total * 2
}
