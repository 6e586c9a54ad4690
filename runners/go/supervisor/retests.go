package main

// A chosenTest may ask to be run again if it is the first to fail: with the mutants "off", which should pass, and "on", which should fail.
type chosenTest struct {
	testID
	Retests []string
}

func (r request) chosen(id testID) *chosenTest {
	for index := range r.Tests {
		if r.Tests[index].testID == id {
			return &r.Tests[index]
		}
	}
	return nil
}

func (a reply) firstFailure() *testResult {
	for _, result := range a.Tests {
		if result.Status == "failed" {
			return result
		}
	}
	return nil
}

// retest stops at the first run that does not do as it should.
func (s *suite) retest(r request, first reply) (results []*testResult) {
	failure := first.firstFailure()
	if failure == nil || failure.Cause == "timeout" || first.Quit || r.chosen(failure.ID) == nil {
		return nil
	}
	for _, state := range r.chosen(failure.ID).Retests {
		again, expected := r, "failed"
		again.Kind, again.Tests = "trace", []chosenTest{{testID: failure.ID}}
		if state == "off" {
			again.Mutants, expected = nil, "passed"
		}
		tests := s.run(again).Tests
		if len(tests) == 0 {
			break
		}
		if results = append(results, tests[0]); tests[0].Status != expected {
			break
		}
	}
	return results
}
