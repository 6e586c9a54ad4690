//go:build extra

package lib

func Extra(n int) bool { return n < 5 }
