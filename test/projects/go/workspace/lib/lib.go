package lib

import _ "embed"

//go:embed name.txt
var Name string

func Countdown(n int) int {
	for n != 0 {
		n--
	}
	return len(Name) * 2
}
