package main

// A subtest is reported as a test of its own if it is directly under its test, and its name is written in the tests' source: as a
// string, or as the method of a suite. Such a name is the same in every run. Any other subtest stays a part of its test.

import (
	"regexp"
	"strings"
)

var (
	literal = regexp.MustCompile("\"((?:[^\"\\\\\n]|\\\\.)*)\"|`([^`]*)`|'(?:[^'\\\\\n]|\\\\.)+'")
	method  = regexp.MustCompile(`(?m)^func \([^)]*\) (Test[\pL\pN_]*)\(`)
)

func (s *suite) noteNames(text []byte) {
	for _, match := range literal.FindAllSubmatch(text, -1) {
		s.written[strings.ReplaceAll(string(match[1])+string(match[2]), " ", "_")] = true
	}
	for _, match := range method.FindAllSubmatch(text, -1) {
		s.written[string(match[1])] = true
	}
}

func parentOf(name string) string {
	parent, _, _ := strings.Cut(name, "/")
	return parent
}

// isApart takes a whole name, such as TestPrice/rounds_up.
func (s *suite) isApart(name string) bool {
	parent, own, _ := strings.Cut(name, "/")
	return s.written[own] && own != "" && strings.HasPrefix(parent, "Test") && parent != callsTest
}

// patternFor is the part of -test.run for one test. It is empty if the request wants nothing of that.
func (s *suite) patternFor(name string, r request) string {
	// A subtest cannot be left out in every version of Go, so its whole test is.
	for _, skipped := range r.Skip {
		if parentOf(skipped.Name) == name {
			return ""
		}
	}
	if r.Tests == nil || r.chosen(s.idOf(name)) != nil {
		return "^" + name + "$"
	}
	var subtests []string
	for _, chosen := range r.Tests {
		if parent, own, found := strings.Cut(chosen.Name, "/"); found && parent == name {
			subtests = append(subtests, regexp.QuoteMeta(own))
		}
	}
	if subtests == nil {
		return ""
	}
	return "^" + name + "$/^(" + strings.Join(subtests, "|") + ")$"
}

// asked leaves out the tests that only ran along with the chosen ones, unless none of those accounts for a failure.
// Subtests come before their test, since they say more of what failed.
func (r request) asked(results []*testResult) (kept []*testResult) {
	explained := map[string]bool{}
	for _, result := range results {
		if result.Status == "failed" && r.chosen(result.ID) != nil {
			explained[parentOf(result.ID.Name)] = true
		}
	}
	var subtests, tests []*testResult
	for _, result := range results {
		isUnexplained := result.Status == "failed" && result.Within == "" && !explained[result.ID.Name]
		if r.Tests != nil && r.chosen(result.ID) == nil && !isUnexplained {
			continue
		}
		if result.Within == "" {
			tests = append(tests, result)
		} else {
			subtests = append(subtests, result)
		}
	}
	return append(subtests, tests...)
}

// followSubtest takes a line that begins, pauses or continues one. Go prints none as a subtest ends, so it lasts until the next.
func (t *transcript) followSubtest(event, parent, rest string) {
	name := parent + "/" + parentOf(rest)
	isDirect := !strings.Contains(rest, "/")
	if event == "RUN" && isDirect && t.suite.isApart(name) {
		t.result(name).Within = parent
		// What its test did before any subtest began is its set-up.
		if t.setUp[parent] == nil {
			t.setUp[parent] = append([]int{}, sorted(t.reached[parent])...)
		}
		for _, number := range t.setUp[parent] {
			t.reached[name][number] = true
		}
	}
	if t.results[name] == nil {
		name = parent
	}
	if event == "PAUSE" && isDirect {
		delete(t.running, name)
		t.running[parent] = true
		return
	}
	if event == "RUN" && !t.isParallel[parent] {
		t.stop(parent)
	} else if event == "CONT" && isDirect && !t.isParallel[parent] {
		// From here on several run at once, and each is credited with what all do.
		t.stop(parent)
		t.isParallel[parent] = true
	}
	t.running[name], t.last = true, name
}

// stop ends a test and its subtests.
func (t *transcript) stop(parent string) {
	for name := range t.running {
		if parentOf(name) == parent {
			delete(t.running, name)
		}
	}
}
