// This file is what switched code calls. Corral adds it to each audited package, under that
// package's name, so it keeps to old Go and to names that no package would use.

package switches

import (
	corralatomic "sync/atomic"
	corralsyscall "syscall"
)

const (
	corralExchange = "/corral"
	// How often a switch is reached before it looks for a new test only now and then.
	corralHot     = 4096
	corralNumbers = 1 << 20
)

type corralState struct {
	steps, stepLimit   int64
	mutants            []int
	hits               int
	tracing, sabotaged bool
	// Whether corralReach has anything to do.
	watching bool
	// The log's size after our last line. If it has grown, a test has spoken and may have changed.
	logSize int64
	epoch   int64
	lock    chan bool
	seen    map[int]*corralSeen
}

type corralSeen struct{ epoch, count int64 }

var corral = corralAttach()

var corralActed, corralLooks [corralNumbers]int32

// One binary serves every worker, and without a jail each has its folder at another path.
func corralFolder() string {
	if folder, set := corralsyscall.Getenv("CORRAL_EXCHANGE"); set {
		return folder
	}
	return corralExchange
}

func corralAttach() *corralState {
	buffer := make([]byte, 1<<16)
	file, _ := corralsyscall.Open(corralFolder()+"/state", corralsyscall.O_RDONLY, 0)
	length, err := corralsyscall.Read(file, buffer)
	if err != nil {
		panic("Corral's switches cannot read their state")
	}
	_ = corralsyscall.Close(file)
	fields, sabotaged := []int{0}, false
	for _, character := range buffer[:length] {
		if character == '\n' {
			break
		} else if character == ' ' {
			fields = append(fields, 0)
		} else if character == '-' {
			sabotaged = true
		} else {
			fields[len(fields)-1] = fields[len(fields)-1]*10 + int(character-'0')
		}
	}
	hits, _ := corralsyscall.Open(corralFolder()+"/hits", corralsyscall.O_WRONLY|corralsyscall.O_APPEND|corralsyscall.O_CLOEXEC, 0)
	return &corralState{
		tracing: fields[0] == 1, stepLimit: int64(fields[1]), mutants: fields[2:], sabotaged: sabotaged,
		watching: fields[0] == 1 || sabotaged,
		hits:     hits, lock: make(chan bool, 1), seen: map[int]*corralSeen{},
	}
}

// corralReport appends a number to the log that the tests print to, after a NUL that tells it from their output.
func corralReport(number int) {
	line, sign := []byte{'\n'}, []byte{0}
	if number < 0 {
		number, sign = -number, []byte{0, '-'}
	}
	for ; number > 0 || len(line) == 1; number /= 10 {
		line = append([]byte{byte('0' + number%10)}, line...)
	}
	_, _ = corralsyscall.Write(corral.hits, append(sign, line...))
}

// corralActs reports, once, that a mutant's copy has come to its change.
func corralActs(number int) {
	acted := &corralActed[number%corralNumbers]
	if corralatomic.LoadInt32(acted) == 0 && corralatomic.CompareAndSwapInt32(acted, 0, 1) {
		corralReport(number)
	}
}

func corralReach(numbers ...int) bool {
	if corral.sabotaged {
		panic("Corral planted this failure")
	}
	if corral.tracing && len(numbers) > 0 {
		corralTrace(numbers)
	}
	return false
}

// corralSignal reaches a number unless its mutant would change nothing here. A hot one belongs to every test.
func corralSignal(number int, agrees func() bool) bool {
	looks := &corralLooks[number%corralNumbers]
	if corralatomic.LoadInt32(looks) >= corralHot {
		return false
	}
	if corralatomic.AddInt32(looks, 1) == corralHot {
		corralReport(-number)
	}
	same := false
	defer func() {
		if !same {
			_ = recover()
			corralTrace([]int{number})
		}
	}()
	same = agrees()
	return false
}

func corralTrace(numbers []int) {
	corral.lock <- true
	seen := corral.seen[numbers[0]]
	if seen == nil {
		seen = &corralSeen{epoch: -1}
		corral.seen[numbers[0]] = seen
	}
	if seen.count++; seen.count < corralHot || seen.count%corralHot == 0 || seen.epoch != corral.epoch {
		if size, _ := corralsyscall.Seek(corral.hits, 0, 2); size != corral.logSize {
			corral.logSize = size
			corral.epoch++
		}
		if seen.epoch != corral.epoch {
			*seen = corralSeen{epoch: corral.epoch}
			for _, number := range numbers {
				corralReport(number)
			}
			corral.logSize, _ = corralsyscall.Seek(corral.hits, 0, 2)
		}
	}
	// From here on a test could reach these unseen, so they are reported, negated, as belonging to every test.
	if seen.count == corralHot {
		for _, number := range numbers {
			corralReport(-number)
		}
		corral.logSize, _ = corralsyscall.Seek(corral.hits, 0, 2)
	}
	<-corral.lock
}

// corralTick counts a turn of a loop. Tracing reports every 65,536th as a 0, from which the limit is set.
func corralTick() {
	steps := corralatomic.AddInt64(&corral.steps, 1)
	if corral.tracing && steps%65536 == 0 {
		corralReport(0)
	}
	if steps > corral.stepLimit && corral.stepLimit > 0 {
		_, _ = corralsyscall.Write(corral.hits, []byte("\nCorral stopped a runaway loop\n"))
		corralsyscall.Exit(3)
	}
}
