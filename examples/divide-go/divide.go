// Package divide has a guard that its test never meets.
package divide

import "errors"

// ErrByZero is returned for a divisor of zero.
var ErrByZero = errors.New("division by zero")

// Divide returns a divided by b.
func Divide(a, b int) (int, error) {
	if b == 0 {
		return 0, ErrByZero
	}
	return a / b, nil
}
