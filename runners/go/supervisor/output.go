package main

import (
	"bufio"
	"encoding/json"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

const (
	maxMessage = 3000
	maxLine    = 1 << 30
	// The runtime reports one turn of a loop in this many.
	turnsPerReport = 65536
)

var (
	started = regexp.MustCompile(`=== RUN +([^/\s]+)$`)
	paused  = regexp.MustCompile(`=== (PAUSE|CONT) +([^/\s]+)$`)
	ended   = regexp.MustCompile(`--- (PASS|FAIL|SKIP): ([^/\s]+) \(([\d.]*)`)
	subtest = regexp.MustCompile(`--- (PASS|FAIL|SKIP): ([^/\s]+)/(\S+) \(`)
	// A run of testing/quick, and a fuzz test's seed that passed.
	drawn  = regexp.MustCompile(`^=== EXAMPLES (\d+)$`)
	seeded = regexp.MustCompile(`--- PASS: (Fuzz[^/\s]*)/`)
	status = map[string]string{"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}
)

func sorted(numbers map[int]bool) (list []int) {
	for number := range numbers {
		list = append(list, number)
	}
	sort.Ints(list)
	return list
}

// A transcript follows a test binary's verbose output, line by line.
type transcript struct {
	reply
	suite   *suite
	results map[string]*testResult
	reached map[string]map[int]bool
	outside map[int]bool
	running map[string]bool
	// The test that last started or failed, which a panic is blamed on, and what has been printed since.
	last, text, accident string
	runaway              bool
	listsSubtests        bool
	// The binary printed the line with which it ends a run that passed.
	hasEnded bool
}

func (s *suite) read(output io.Reader, r request, failed bool) reply {
	t := &transcript{suite: s, listsSubtests: r.Subtests, results: map[string]*testResult{}, reached: map[string]map[int]bool{}, outside: map[int]bool{}, running: map[string]bool{}}
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		line, report, _ := strings.Cut(lines.Text(), "\x00")
		if number, err := strconv.Atoi(report); err == nil {
			if has(r.Mutants, number) && !has(t.Acted, number) {
				t.Acted = append(t.Acted, number)
			}
			t.credit(number)
		}
		if line != "" {
			t.follow(line)
		}
	}
	t.conclude(failed)
	if r.traces() {
		t.Outside = sorted(t.outside)
		for name, result := range t.results {
			result.Reached = sorted(t.reached[name])
		}
	}
	for index := 0; r.Calls != nil && t.results[strconv.Itoa(index)] != nil; index++ {
		t.Calls = append(t.Calls, t.results[strconv.Itoa(index)])
	}
	if r.Calls != nil {
		t.Tests = nil
	}
	return t.reply
}

func (t *transcript) credit(number int) {
	if number == 0 {
		t.Steps += turnsPerReport
		for name := range t.running {
			t.results[name].Steps += turnsPerReport
		}
		return
	}
	if number < 0 {
		t.outside[-number] = true
		return
	}
	for name := range t.running {
		t.reached[name][number] = true
	}
	if len(t.running) == 0 {
		t.outside[number] = true
	}
}

func (t *transcript) result(name string) *testResult {
	if t.results[name] == nil {
		t.results[name], t.reached[name] = &testResult{ID: t.suite.idOf(name), Status: "skipped"}, map[int]bool{}
		t.Tests = append(t.Tests, t.results[name])
	}
	return t.results[name]
}

func (t *transcript) countExamples(name string, count int) {
	result := t.result(name)
	if result.Examples == nil {
		result.Examples = new(int)
	}
	*result.Examples += count
}

func (t *transcript) noteSubtest(line string) {
	if match := subtest.FindStringSubmatch(line); match != nil {
		result := t.result(match[2])
		if result.Subtests == nil {
			result.Subtests = map[string]string{}
		}
		result.Subtests[match[3]] = status[match[1]]
	}
}

func (t *transcript) follow(line string) {
	t.hasEnded = t.hasEnded || strings.HasSuffix(line, "PASS")
	if t.listsSubtests {
		t.noteSubtest(line)
	}
	if len(t.text) < maxMessage && !strings.HasPrefix(line, "=== ") {
		t.text += line + "\n"
	}
	if !strings.Contains(line, "=== ") && !strings.Contains(line, "--- ") {
		t.noteAccident(line)
	} else if seen := strings.TrimPrefix(line, "=== SAW   "); seen != line && json.Valid([]byte(seen)) {
		t.result(t.last).Observation = json.RawMessage(seen)
	} else if match := started.FindStringSubmatch(line); match != nil {
		t.result(match[1])
		t.running[match[1]], t.last, t.text = true, match[1], ""
		if strings.HasPrefix(match[1], "Fuzz") {
			t.countExamples(match[1], 0)
		}
	} else if match := drawn.FindStringSubmatch(line); match != nil {
		count, _ := strconv.Atoi(match[1])
		for name := range t.running {
			t.countExamples(name, count)
		}
	} else if match := seeded.FindStringSubmatch(line); match != nil {
		t.countExamples(match[1], 1)
	} else if match := paused.FindStringSubmatch(line); match != nil && t.results[match[2]] != nil {
		if t.running[match[2]] = true; match[1] == "PAUSE" {
			delete(t.running, match[2])
		}
	} else if match := ended.FindStringSubmatch(line); match != nil {
		result := t.result(match[2])
		delete(t.running, match[2])
		seconds, _ := strconv.ParseFloat(match[3], 64)
		result.Ms = 1000 * seconds
		if result.Status = status[match[1]]; result.Status == "failed" {
			result.Cause, result.Message, t.last = "assertion", t.text, match[2]
		}
	} else {
		t.noteAccident(line)
	}
}

func (t *transcript) noteAccident(line string) {
	if runaway := line == "Corral stopped a runaway loop"; runaway || strings.HasPrefix(line, "panic: test timed out") {
		t.accident, t.runaway = "timeout", runaway
	} else if t.accident == "" && (strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")) {
		t.accident = "crash"
	}
}

// conclude accounts for a binary that failed without a test having said so, or through a panic, or that ended with 0 in mid-test.
func (t *transcript) conclude(failed bool) {
	objected := false
	for _, result := range t.Tests {
		objected = objected || result.Status == "failed"
	}
	t.Quit = !failed && !t.hasEnded && len(t.running) > 0
	if !(failed || t.Quit) || (objected && t.accident == "") {
		return
	}
	name := t.last
	if name == "" || (!t.running[name] && t.results[name].Status != "failed" && len(t.running) == 0) {
		name = ""
	}
	if t.accident == "" {
		t.accident = "crash"
	}
	*t.result(name) = testResult{ID: t.suite.idOf(name), Status: "failed", Cause: t.accident, Runaway: t.runaway, Message: t.text, Subtests: t.result(name).Subtests}
}
