// This file makes the calls of a witness search, by reflection. Corral adds it to each audited
// package, under that package's name and with its functions in the table.

package calls

import (
	corraljson "encoding/json"
	corralfmt "fmt"
	corralmath "math"
	corralbig "math/big"
	corralos "os"
	corralreflect "reflect"
	corralstrconv "strconv"
	corralstrings "strings"
	corraltesting "testing"
	corralutf8 "unicode/utf8"
)

var corralFunctions = map[string]interface{}{ /* functions */ }

type corralValue struct {
	T string
	V corraljson.RawMessage
}

type corralStep struct {
	Name string
	Args []*corralValue
}

type corralShown = map[string]interface{}

// TestCorralCalls prints each call as `go test -v` would print a test, so that what it reaches is credited to it.
func TestCorralCalls(t *corraltesting.T) {
	text, err := corralos.ReadFile(corralos.Getenv("CORRAL_CALLS"))
	if err != nil {
		t.Skip()
	}
	var calls []struct{ Steps []corralStep }
	if err := corraljson.Unmarshal(text, &calls); err != nil {
		t.Fatal(err)
	}
	for index, call := range calls {
		corralfmt.Printf("=== RUN   %d\n", index)
		observation, _ := corraljson.Marshal(corralObserve(call.Steps))
		corralfmt.Printf("\n=== SAW   %s\n--- PASS: %d (0s)\n", observation, index)
	}
}

func corralObserve(steps []corralStep) (observation corralShown) {
	defer func() {
		if failure := recover(); failure != nil {
			observation = corralShown{"threw": true, "result": corralShown{"t": "error", "name": "panic", "message": corralfmt.Sprint(failure), "native": true}}
		}
	}()
	results := corralCall(corralreflect.ValueOf(corralFunctions[steps[0].Name]), steps[0].Args)
	if len(steps) > 1 {
		if failure, _ := results[len(results)-1].Interface().(error); failure != nil && len(results) > 1 {
			panic(failure)
		}
		receiver := results[0]
		if kind := receiver.Kind(); kind != corralreflect.Ptr && kind != corralreflect.Interface {
			receiver = corralreflect.New(results[0].Type())
			receiver.Elem().Set(results[0])
		}
		for _, step := range steps[1:] {
			results = corralCall(receiver.MethodByName(step.Name), step.Args)
		}
	}
	shown := []corralShown{}
	for _, result := range results {
		shown = append(shown, corralShow(result))
	}
	return corralShown{"result": corralShown{"t": "tuple", "v": shown}}
}

func corralCall(function corralreflect.Value, args []*corralValue) []corralreflect.Value {
	signature, given := function.Type(), []corralreflect.Value{}
	for index, argument := range args {
		if last := signature.NumIn() - 1; argument != nil && signature.IsVariadic() && index >= last {
			given = append(given, corralMake(argument, signature.In(last).Elem()))
		} else if argument != nil {
			given = append(given, corralMake(argument, signature.In(index)))
		}
	}
	return function.Call(given)
}

func corralMake(value *corralValue, wanted corralreflect.Type) corralreflect.Value {
	var text string
	_ = corraljson.Unmarshal(value.V, &text)
	var made interface{}
	switch value.T {
	case "null":
		return corralreflect.Zero(wanted)
	case "string":
		made = text
	case "bytes":
		bytes := []byte{}
		for _, character := range text {
			bytes = append(bytes, byte(character))
		}
		made = bytes
	case "boolean":
		made = string(value.V) == "true"
	case "list":
		var items []*corralValue
		_ = corraljson.Unmarshal(value.V, &items)
		list := corralreflect.MakeSlice(wanted, 0, len(items))
		for _, item := range items {
			list = corralreflect.Append(list, corralMake(item, wanted.Elem()))
		}
		return list
	default:
		whole, _ := corralstrconv.ParseInt(text, 10, 64)
		fraction, _ := corralstrconv.ParseFloat(text, 64)
		made = map[string]interface{}{"*big.Int": corralbig.NewInt(whole), "float64": fraction}[wanted.String()]
		if wanted.String() == "*big.Float" {
			made = corralbig.NewFloat(fraction)
		} else if made == nil && value.T == "float" {
			made = fraction
		} else if made == nil {
			made = whole
		}
	}
	return corralreflect.ValueOf(made).Convert(wanted)
}

func corralShow(value corralreflect.Value) corralShown {
	as := func(kind string, v interface{}) corralShown { return corralShown{"t": kind, "v": v} }
	kind := value.Kind()
	if (kind == corralreflect.Ptr || kind == corralreflect.Interface) && value.IsNil() {
		return corralShown{"t": "null"}
	}
	switch known := value.Interface().(type) {
	case error:
		return corralShown{"t": "error", "name": "error", "message": known.Error()}
	case corralfmt.Stringer:
		return as("printed", corralfmt.Sprint(known))
	case []byte:
		characters := []rune{}
		for _, each := range known {
			characters = append(characters, rune(each))
		}
		return as("bytes", string(characters))
	}
	switch printed := corralfmt.Sprint(value.Interface()); {
	case kind == corralreflect.String && corralutf8.ValidString(printed):
		return as("string", printed)
	case kind == corralreflect.Bool:
		return as("boolean", value.Bool())
	case kind >= corralreflect.Int && kind <= corralreflect.Uint64:
		return as("int", printed)
	case kind == corralreflect.Float64 && corralmath.IsInf(value.Float(), 0):
		return as("float", corralstrings.TrimPrefix(printed, "+")+"inity")
	case kind == corralreflect.Float64:
		return as("float", printed)
	// Any other type could print an address, or a field that is not the caller's business.
	case (kind == corralreflect.Slice || kind == corralreflect.Map) && !corralstrings.ContainsAny(printed, "{&") && !corralstrings.Contains(printed, "0x"):
		return as("printed", printed)
	}
	return corralShown{"t": "opaque"}
}
