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

type request struct {
	Unit               string
	Mutant             int
	Bail, Trace, Twice bool
	StepLimit          int64
	DeadlineMs         int
	Tests, Files, Skip []string
	Calls              json.RawMessage
}

type testResult struct {
	ID          string          `json:"id"`
	Status      string          `json:"status"`
	Cause       string          `json:"cause,omitempty"`
	Message     string          `json:"message,omitempty"`
	Hits        []int           `json:"hits,omitempty"`
	Examples    *int            `json:"examples,omitempty"`
	Observation json.RawMessage `json:"observation,omitempty"`
}

type reply struct {
	Tests   []*testResult `json:"tests"`
	Hit     bool          `json:"hit"`
	Outside []int         `json:"outside,omitempty"`
	Steps   int           `json:"steps"`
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
	listing, err := os.ReadFile(filepath.Join(built, "units.json"))
	must(err)
	var binaries map[string]string
	must(json.Unmarshal(listing, &binaries))
	names, suites := []string{}, map[string]*suite{}
	for folder, binary := range binaries {
		names = append(names, folder)
		suites[folder] = newSuite(folder, filepath.Join(built, binary))
	}

	socket := dial(filepath.Join(exchange, "socket"))
	in, out := json.NewDecoder(bufio.NewReader(socket)), json.NewEncoder(socket)
	must(out.Encode(map[string]any{"units": names, "startup": []int{}}))
	for {
		var next request
		if in.Decode(&next) != nil {
			return
		}
		must(out.Encode(suites[next.Unit].run(next)))
	}
}
