// Command supervisor speaks Corral's runner protocol for Go: each request runs one switched test binary.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

var (
	exchange = os.Getenv("CORRAL_EXCHANGE")
	root     = os.Getenv("CORRAL_ROOT")
	built    = os.Getenv("CORRAL_BUILD")
)

type testID struct {
	File string `json:"file"`
	Name string `json:"name"`
}

type request struct {
	Kind, Group  string
	Mutants      []int
	Bail, Trace  bool
	Subtests     bool
	StepLimit    int64
	DeadlineMs   int
	Tests        []chosenTest
	Skip         []testID
	Files, Paths []string
	Calls        json.RawMessage
}

func (r request) traces() bool { return r.Kind == "trace" || r.Trace }

type testResult struct {
	ID          testID          `json:"id"`
	Status      string          `json:"status"`
	Cause       string          `json:"cause,omitempty"`
	Runaway     bool            `json:"runaway,omitempty"`
	Message     string          `json:"message,omitempty"`
	Reached     []int           `json:"reached,omitempty"`
	Steps       int             `json:"steps,omitempty"`
	Ms          float64         `json:"ms,omitempty"`
	Examples    *int            `json:"examples,omitempty"`
	Observation json.RawMessage `json:"observation,omitempty"`
	// For a subtest, the name of its test.
	Within string `json:"within,omitempty"`
	// The status of each, by its name under this test.
	Subtests map[string]string `json:"subtests,omitempty"`
}

type reply struct {
	Tests   []*testResult `json:"tests,omitempty"`
	Retests []*testResult `json:"retests,omitempty"`
	Calls   []*testResult `json:"calls,omitempty"`
	Acted   []int         `json:"acted,omitempty"`
	Outside []int         `json:"outside,omitempty"`
	Steps   int           `json:"steps"`
	Quit    bool          `json:"quit,omitempty"`
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// dial avoids package net, which would take a C compiler and most of the build time.
func dial(path string) *os.File {
	socket, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	must(err)
	syscall.CloseOnExec(socket)
	must(syscall.Connect(socket, &syscall.SockaddrUnix{Name: path}))
	return os.NewFile(uintptr(socket), path)
}

func main() {
	listing, err := os.ReadFile(filepath.Join(built, "groups.json"))
	must(err)
	var binaries map[string]string
	must(json.Unmarshal(listing, &binaries))
	groups, suites := []map[string]string{}, map[string]*suite{}
	for folder, binary := range binaries {
		groups = append(groups, map[string]string{"name": folder, "path": folder})
		suites[folder] = newSuite(folder, filepath.Join(built, binary))
	}

	socket := dial(filepath.Join(exchange, "socket"))
	in, out := json.NewDecoder(bufio.NewReader(socket)), json.NewEncoder(socket)
	must(out.Encode(map[string]any{"abilities": map[string]string{"state": "new"}, "groups": groups}))
	for {
		var next request
		if in.Decode(&next) != nil {
			return
		}
		answer := reply{}
		if next.Kind == "sweep" {
			for _, path := range next.Paths {
				_ = os.RemoveAll(path)
			}
		} else {
			answer = suites[next.Group].run(next)
			answer.Retests = suites[next.Group].retest(next, answer)
		}
		must(out.Encode(answer))
	}
}
