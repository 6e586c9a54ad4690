package sums

func Add(a, b int) int {
	return a + b
}

func Negate(a int) int {
	return -a
}
