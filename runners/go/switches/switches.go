// This file is what switched code calls. Corral adds it to each audited package, under that
// package's name, so it keeps to old Go and to names that no package would use.

package switches

import (
	corralatomic "sync/atomic"
	corralsyscall "syscall"
)

const (
	corralExchange = "/corral"
	corralSabotage = -1
	// How often a switch is reached before it looks for a new test only now and then.
	corralHot = 4096
)

type corralState struct {
	steps, stepLimit int64
	mutant, hits     int
	tracing          bool
	// Whether corralReach has anything to do.
	watching bool
	hit      int32
	// The log's size after our last line. If it has grown, a test has spoken and may have changed.
	logSize int64
	epoch   int64
	lock    chan bool
	seen    map[int]*corralSeen
}

type corralSeen struct{ epoch, count int64 }

var corral = corralAttach()

// One binary serves every worker, and without a jail each has its folder at another path.
func corralFolder() string {
	if folder, set := corralsyscall.Getenv("CORRAL_EXCHANGE"); set {
		return folder
	}
	return corralExchange
}

func corralAttach() *corralState {
	buffer := make([]byte, 64)
	file, _ := corralsyscall.Open(corralFolder()+"/state", corralsyscall.O_RDONLY, 0)
	length, err := corralsyscall.Read(file, buffer)
	if err != nil {
		panic("Corral's switches cannot read their state")
	}
	_ = corralsyscall.Close(file)
	fields, field, sign := [4]int64{}, 0, int64(1)
	for _, character := range buffer[:length] {
		switch {
		case character == '-':
			sign = -1
		case character >= '0' && character <= '9':
			fields[field] = fields[field]*10 + int64(character-'0')
		case field < 3:
			field++
		}
	}
	hits, _ := corralsyscall.Open(corralFolder()+"/hits", corralsyscall.O_WRONLY|corralsyscall.O_APPEND|corralsyscall.O_CLOEXEC, 0)
	return &corralState{
		mutant: int(sign * fields[0]), tracing: fields[1] == 1, stepLimit: fields[2],
		watching: fields[1] == 1 || sign < 0,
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

func corralHit() {
	if corralatomic.LoadInt32(&corral.hit) == 0 && corralatomic.CompareAndSwapInt32(&corral.hit, 0, 1) {
		corralReport(corral.mutant)
	}
}

func corralReach(numbers ...int) bool {
	if corral.mutant == corralSabotage {
		panic("Corral planted this failure")
	}
	if corral.tracing && len(numbers) > 0 {
		corralTrace(numbers)
	}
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
