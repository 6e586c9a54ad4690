package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// callsTest makes the calls of a witness search, and prints each as a test named by its index.
const callsTest = "TestCorralCalls"

var declaration = regexp.MustCompile(`(?m)^func ((?:Test|Example|Fuzz)[\pL\pN_]*)\(`)

// A suite is one package's test binary.
type suite struct {
	folder, binary string
	fileOf         map[string]string
	// The strings and methods of its test files, as Go would name a subtest after them.
	written map[string]bool
}

func newSuite(folder, binary string) *suite {
	s := &suite{folder, binary, map[string]string{}, map[string]bool{}}
	entries, err := os.ReadDir(filepath.Join(root, folder))
	must(err)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_test.go") {
			file := filepath.Join(folder, entry.Name())
			text, _ := os.ReadFile(filepath.Join(root, file))
			for _, match := range declaration.FindAllSubmatch(text, -1) {
				s.fileOf[string(match[1])] = file
			}
			s.noteNames(text)
		}
	}
	return s
}

// idOf takes the empty name for the package itself, as it starts.
func (s *suite) idOf(name string) testID {
	if file, known := s.fileOf[parentOf(name)]; known {
		return testID{file, name}
	}
	return testID{s.folder, name}
}

func has[Item comparable](list []Item, item Item) bool {
	for _, each := range list {
		if each == item {
			return true
		}
	}
	return false
}

// selection gives the -test.run flag for a request that does not want every test.
func (s *suite) selection(r request) []string {
	if r.Calls != nil {
		return []string{"-test.run=^" + callsTest + "$"}
	}
	if r.Tests == nil && r.Files == nil && len(r.Skip) == 0 {
		return nil
	}
	own := regexp.MustCompile("")
	for _, flag := range os.Args[1:] {
		if pattern := strings.TrimPrefix(flag, "-test.run="); pattern != flag {
			own = regexp.MustCompile(pattern)
		}
	}
	patterns := []string{"^$"}
	for name, file := range s.fileOf {
		if pattern := s.patternFor(name, r); pattern != "" && own.MatchString(name) && (r.Files == nil || has(r.Files, file)) {
			patterns = append(patterns, pattern)
		}
	}
	return []string{"-test.run=" + strings.Join(patterns, "|")}
}

// run sends the tests' output and the switches' reports to one file, so that their order says which test reached what.
func (s *suite) run(r request) reply {
	if has(r.Skip, s.idOf("")) {
		return reply{}
	}
	if r.Calls != nil {
		r.StepLimit *= 40 // All the calls share it.
	}
	state := fmt.Sprint(map[bool]int{true: 1}[r.traces()], r.StepLimit)
	for _, number := range r.Mutants {
		state += fmt.Sprint(" ", number)
	}
	must(os.WriteFile(filepath.Join(exchange, "state"), []byte(state+"\n"), 0o644))
	path := filepath.Join(exchange, "hits")
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC|os.O_APPEND, 0)
	must(err)
	defer log.Close()

	args := append([]string{"-test.v", "-test.paniconexit0", fmt.Sprint("-test.failfast=", r.Bail), fmt.Sprintf("-test.timeout=%dms", r.DeadlineMs-500)}, os.Args[1:]...)
	command := exec.Command(s.binary, append(args, s.selection(r)...)...)
	command.Dir, command.Stdout, command.Stderr = filepath.Join(root, s.folder), log, log
	if r.Calls != nil {
		calls := filepath.Join(exchange, "calls")
		must(os.WriteFile(calls, r.Calls, 0o644))
		command.Env = append(os.Environ(), "CORRAL_CALLS="+calls)
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(command.Start())
	failed := command.Wait() != nil
	_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)

	output, err := os.Open(path)
	must(err)
	defer output.Close()
	return s.read(output, r, failed)
}
