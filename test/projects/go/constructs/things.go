package things

import (
	"fmt"
	"strings"
)

const limit = 40

var sizes = map[string]int{"big": 70}

type Pair[T any] struct{ Items []T }

func (p *Pair[T]) Full() bool { return len(p.Items) == 2 }

func First[T any](items ...T) T { return items[0] }

func Join(a, b string) string { return a + b }

func Shout(s string) string { return strings.ToUpper(s) }

func Size(n int) string {
	switch {
	case n > limit:
		return "big"
	}
	return fmt.Sprint(sizes["big"])
}

func Count(rows [][]int) (total int) {
rows:
	for _, row := range rows {
		for range row {
			total += 3
			continue rows
		}
	}
	return
}

func rescue(failed *bool) { *failed = recover() != nil }

func Fails(f func()) (failed bool) {
	defer rescue(&failed)
	f()
	return
}
