// This file describes what a watched test could assert on, as lines in the exchange folder's `sightings`.
// Corral adds it to the test's package, under that package's name, so it keeps to old Go.

package observer

import (
	corraljson "encoding/json"
	corralerrors "errors"
	corralfmt "fmt"
	corralos "os"
	corralreflect "reflect"
	corralsort "sort"
	corralstrings "strings"
	corralutf8 "unicode/utf8"
)

const corralMostDepth, corralMostItems, corralThrown, corralMark = 4, 30, -2, -3

type corralView = map[string]interface{}

var (
	// The errors that a test can name, and the types that tests declare, whose every field is theirs to read.
	corralErrors    = map[string]error{}
	corralTestTypes = map[string]bool{}
	corralGetters   []string
	corralOpaque    = corralView{"t": "opaque"}
)

func corralWrite(experiment, step, subject int, view corralView) {
	text, _ := corraljson.Marshal(view)
	file, _ := corralos.OpenFile(corralos.Getenv("CORRAL_EXCHANGE")+"/sightings", corralos.O_WRONLY|corralos.O_APPEND|corralos.O_CREATE, 0o644)
	_, _ = corralfmt.Fprintf(file, "%d %d %d %s\n", experiment, step, subject, text)
	_ = file.Close()
}

// corralWatch gives a function to defer, which keeps a panic from ending the other tests.
func corralWatch(experiment int, getters ...string) func() {
	corralGetters = getters
	corralLook(experiment, -1)
	return func() {
		if failure := recover(); failure != nil {
			corralWrite(experiment, -1, corralThrown, corralView{"t": "error", "name": "panic", "message": "", "native": true})
		}
	}
}

func corralLook(experiment, step int, subjects ...interface{}) {
	corralWrite(experiment, step, corralMark, corralOpaque)
	for index, subject := range subjects {
		corralWrite(experiment, step, index, corralViewOf(corralreflect.ValueOf(subject), 0))
	}
}

func corralSee(experiment, step, subject int) func(...interface{}) bool {
	return func(results ...interface{}) bool {
		view := corralViewOf(corralreflect.ValueOf(results[0]), 0)
		if len(results) > 1 {
			view = corralViewOf(corralreflect.ValueOf(results), -1)
			view["t"] = "tuple"
		}
		corralWrite(experiment, step, subject, view)
		return true
	}
}

func corralViewOf(value corralreflect.Value, depth int) (view corralView) {
	defer func() {
		if recover() != nil {
			view = corralOpaque
		}
	}()
	as := func(kind string, v interface{}) corralView { return corralView{"t": kind, "v": v} }
	kind := value.Kind()
	switch {
	case !value.IsValid() || ((kind == corralreflect.Ptr || kind == corralreflect.Interface) && value.IsNil()):
		return corralView{"t": "null"}
	case depth > corralMostDepth:
		return corralOpaque
	case value.CanInterface() && value.Type().Implements(corralreflect.TypeOf((*error)(nil)).Elem()):
		return corralViewOfError(value.Interface().(error))
	case kind == corralreflect.Interface && depth > 0 && (value.Elem().Kind() == corralreflect.String || value.Elem().Kind() == corralreflect.Bool):
		return corralViewOf(value.Elem(), depth)
	case kind == corralreflect.Interface && depth > 0:
		return corralOpaque // To read further would take a type assertion.
	case kind == corralreflect.Interface:
		return corralViewOf(value.Elem(), depth)
	case kind == corralreflect.String && corralutf8.ValidString(value.String()):
		return as("string", value.String())
	case kind == corralreflect.Bool:
		return as("boolean", value.Bool())
	case kind >= corralreflect.Int && kind <= corralreflect.Int64:
		return as("int", corralfmt.Sprint(value.Int()))
	case kind >= corralreflect.Uint && kind <= corralreflect.Uint64:
		return as("int", corralfmt.Sprint(value.Uint()))
	case kind == corralreflect.Float64:
		return as("float", corralfmt.Sprint(value.Float()))
	case kind == corralreflect.Slice && value.Type().Elem().Kind() == corralreflect.Uint8 && corralutf8.Valid(value.Bytes()):
		return as("bytes", string(value.Bytes()))
	case (kind == corralreflect.Slice || kind == corralreflect.Array) && value.Len() <= corralMostItems:
		items := []corralView{}
		for index := 0; index < value.Len(); index++ {
			items = append(items, corralViewOf(value.Index(index), depth+1))
		}
		return as("list", items)
	case kind == corralreflect.Map && value.Type().Key().Kind() == corralreflect.String:
		return corralViewOfMap(value, depth)
	case corralreflect.Indirect(value).Kind() == corralreflect.Struct:
		return as("instance", corralFieldsOf(value, depth))
	}
	return corralOpaque
}

func corralViewOfError(failure error) corralView {
	names := []string{}
	for name, known := range corralErrors {
		if corralerrors.Is(failure, known) {
			names = append(names, name)
		}
	}
	corralsort.Strings(names)
	return corralView{"t": "error", "name": corralstrings.Join(names, " "), "message": failure.Error()}
}

// Headers and query values are a lookup, read by Get.
func corralViewOfMap(value corralreflect.Value, depth int) corralView {
	keys, entries, kind := value.MapKeys(), [][]interface{}{}, "record"
	corralsort.Slice(keys, func(a, b int) bool { return keys[a].String() < keys[b].String() })
	if name := value.Type().String(); name == "http.Header" || name == "url.Values" {
		kind = "lookup"
	}
	for _, key := range keys {
		each := value.MapIndex(key)
		if kind == "lookup" {
			each = each.Index(0)
		}
		entries = append(entries, []interface{}{key.String(), corralViewOf(each, depth+1)})
	}
	return corralView{"t": kind, "v": entries}
}

func corralFieldsOf(pointer corralreflect.Value, depth int) [][]interface{} {
	value, entries := corralreflect.Indirect(pointer), [][]interface{}{}
	known := map[string][]string{
		"httptest.ResponseRecorder": {"Code", "Header()", "Body"},
		"http.Response":             {"StatusCode", "Header"},
		"http.Request":              {"Method", "Header", "URL"},
		"url.URL":                   {"String()"},
		"bytes.Buffer":              {"String()"},
		"strings.Builder":           {"String()"},
	}
	names, isKnown := known[value.Type().String()]
	if !isKnown {
		for index := 0; index < value.NumField(); index++ {
			if field := value.Type().Field(index); field.PkgPath == "" || corralTestTypes[value.Type().Name()] {
				names = append(names, field.Name)
			}
		}
		for _, name := range corralGetters {
			if depth <= 1 {
				names = append(names, name+"()")
			}
		}
	}
	for _, name := range names {
		each := value.FieldByName(name)
		if method := pointer.MethodByName(corralstrings.TrimSuffix(name, "()")); method.IsValid() && method.CanInterface() {
			if method.Type().NumIn() == 0 && method.Type().NumOut() == 1 {
				each = method.Call(nil)[0]
			}
		}
		if each.IsValid() {
			entries = append(entries, []interface{}{"." + name, corralViewOf(each, depth+1)})
		}
	}
	return entries
}
