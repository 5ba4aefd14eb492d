package codec

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
)

var unmarshaler = reflect.TypeFor[json.Unmarshaler]()

// fill sets a value from JSON, and reports whether it could. What does not fit stays unset, and a list keeps its length.
func fill(target reflect.Value, data any) bool {
	entries, isObject := data.(object)
	items, isList := data.([]any)
	switch kind := target.Kind(); {
	case data == nil:
		return false
	case reflect.PointerTo(target.Type()).Implements(unmarshaler):
		return fillWhole(target, data)
	case kind == reflect.Pointer:
		inner := reflect.New(target.Type().Elem())
		if !fill(inner.Elem(), data) {
			return false
		}
		target.Set(inner)
	case kind == reflect.Struct && isObject:
		fillFields(target, entries)
	case kind == reflect.Slice && isList:
		target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
		for index, item := range items {
			fill(target.Index(index), item)
		}
	case kind == reflect.String && reflect.TypeOf(data) == reflect.TypeFor[string]():
		target.SetString(data.(string))
	case target.CanInt():
		return fillWhole(target, wholeNumber(data))
	default:
		return fillWhole(target, data)
	}
	return true
}

func fillFields(target reflect.Value, entries object) {
	for index := range target.NumField() {
		field := target.Type().Field(index)
		switch key, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case key == "" && field.Anonymous:
			fillFields(target.Field(index), entries)
		case key != "-":
			fill(target.Field(index), entries[key])
		}
	}
}

func fillWhole(target reflect.Value, data any) bool {
	read := reflect.New(target.Type())
	text, err := encode(data)
	if err != nil || json.Unmarshal(text, read.Interface()) != nil {
		return false
	}
	target.Set(read.Elem())
	return true
}

// wholeNumber takes `2.0` and `1e3` for integers, as Kubernetes does.
func wholeNumber(data any) any {
	number, _ := data.(json.Number)
	float, err := number.Float64()
	if err == nil && strings.ContainsAny(string(number), ".eE") && float == math.Trunc(float) && math.Abs(float) < math.MaxInt64 {
		return int64(float)
	}
	return data
}
