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
	subtest = regexp.MustCompile(`--- (PASS|FAIL|SKIP): ([^/\s]+)/(\S+) \(([\d.]*)`)
	inner   = regexp.MustCompile(`=== (RUN|PAUSE|CONT) +([^/\s]+)/(\S+)$`)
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
	// By test: what it reached before its first subtest, and whether its subtests run side by side.
	setUp      map[string][]int
	isParallel map[string]bool
	// The test that last started or failed, which a panic is blamed on, and what has been printed since.
	last, text, accident string
	runaway              bool
	listsSubtests        bool
	// The binary printed the line with which it ends a run that passed.
	hasEnded bool
}

func (s *suite) read(output io.Reader, r request, failed bool) reply {
	t := &transcript{suite: s, listsSubtests: r.Subtests, results: map[string]*testResult{}, reached: map[string]map[int]bool{}, outside: map[int]bool{}, running: map[string]bool{}}
	t.setUp, t.isParallel = map[string][]int{}, map[string]bool{}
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
	if t.Tests = r.asked(t.Tests); r.Calls != nil {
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

func (t *transcript) end(name, word, seconds string) {
	result := t.result(name)
	taken, _ := strconv.ParseFloat(seconds, 64)
	result.Ms = 1000 * taken
	if result.Status = status[word]; result.Status == "failed" {
		result.Cause, result.Message, t.last = "assertion", t.text, name
	}
}

// Go says how the subtests went after it has said so of their test.
func (t *transcript) endSubtest(word, parent, name, seconds string) {
	result := t.result(parent)
	if t.results[parent+"/"+name] != nil {
		t.end(parent+"/"+name, word, seconds)
	}
	if t.listsSubtests {
		if result.Subtests == nil {
			result.Subtests = map[string]string{}
		}
		result.Subtests[name] = status[word]
	}
}

func (t *transcript) follow(line string) {
	t.hasEnded = t.hasEnded || strings.HasSuffix(line, "PASS")
	if match := subtest.FindStringSubmatch(line); match != nil {
		t.endSubtest(match[1], match[2], match[3], match[4])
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
	} else if match := inner.FindStringSubmatch(line); match != nil && t.results[match[2]] != nil {
		t.followSubtest(match[1], match[2], match[3])
	} else if match := drawn.FindStringSubmatch(line); match != nil {
		count, _ := strconv.Atoi(match[1])
		for name := range t.running {
			t.countExamples(name, count)
		}
	} else if match := seeded.FindStringSubmatch(line); match != nil {
		t.countExamples(match[1], 1)
	} else if match := paused.FindStringSubmatch(line); match != nil && t.results[match[2]] != nil {
		if t.running[match[2]] = true; match[1] == "PAUSE" {
			t.stop(match[2])
		}
	} else if match := ended.FindStringSubmatch(line); match != nil {
		t.stop(match[2])
		t.end(match[2], match[1], match[3])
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
	for _, result := range []*testResult{t.result(name), t.result(parentOf(name))} {
		result.Status, result.Cause, result.Runaway, result.Message = "failed", t.accident, t.runaway, t.text
	}
}
