// Package codec reads and writes the nine kinds without losing what their structs cannot hold.
//
// On its own, encoding/json would drop an unknown key, take a key in any letter case for a field's, and fail a whole
// list for one value of the wrong type.
package codec

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"blanketops.invalid/contract/bindings/go/contract"
)

// Stored has the JSON under each top key of an object that its struct would not write back as it was.
type Stored = map[string]json.RawMessage

type object = map[string]any

// Unmarshal replaces a struct with what can be read of any JSON object. T must not have its own UnmarshalJSON.
func Unmarshal[T any](data []byte, target *T, spellings []Spelling) (Stored, error) {
	var whole object
	if err := parse(data, &whole); err != nil {
		return nil, err
	}
	var err error
	var written object
	if *target, written, err = read[T](inContractKeys(whole, spellings)); err != nil {
		return nil, err
	}
	var stored Stored
	for key, value := range whole {
		if again, isThere := written[key]; isThere && reflect.DeepEqual(value, again) {
			continue
		}
		if stored == nil {
			stored = Stored{}
		}
		if stored[key], err = encode(value); err != nil {
			return nil, err
		}
	}
	return stored, nil
}

// Marshal writes the stored JSON, with the changes that were made to the struct since it was read.
func Marshal[T any](source *T, stored Stored, spellings []Spelling) ([]byte, error) {
	if len(stored) == 0 {
		return encode(source)
	}
	original, changed, err := merge(source, stored, spellings)
	if err != nil {
		return nil, err
	}
	return encode(inStoredKeys(original, changed, spellings))
}

// Validate judges what Marshal would write, in the contract's spelling and as the kind that the struct is of.
func Validate[T any](source *T, stored Stored, spellings []Spelling, kind schema.GroupVersionKind) error {
	_, changed, err := merge(source, stored, spellings)
	if err != nil {
		return err
	}
	changed["apiVersion"], changed["kind"] = kind.ToAPIVersionAndKind()
	return contract.Validate(changed)
}

// Clone returns a copy that shares no memory with the original.
func Clone(stored Stored) Stored {
	copied := maps.Clone(stored)
	for key, value := range copied {
		copied[key] = bytes.Clone(value)
	}
	return copied
}

// merge returns the stored JSON, and the whole object as it now is in the contract's spelling.
func merge[T any](source *T, stored Stored, spellings []Spelling) (original, changed object, err error) {
	if original, err = asObject(stored); err != nil {
		return nil, nil, err
	}
	respelled := inContractKeys(original, spellings)
	_, before, err := read[T](respelled)
	if err != nil {
		return nil, nil, err
	}
	// A struct writes some keys even when it is empty. Those that were not stored are the struct's to decide.
	maps.DeleteFunc(before, func(key string, _ any) bool { return stored[key] == nil })
	after, err := asObject(source)
	if err != nil {
		return nil, nil, err
	}
	return original, carryFields(respelled, before, after), nil
}

// read returns the struct for an object, and what that struct writes.
func read[T any](whole object) (T, object, error) {
	var typed T
	fill(reflect.ValueOf(&typed).Elem(), whole)
	written, err := asObject(&typed)
	return typed, written, err
}

func asObject(value any) (object, error) {
	data, err := encode(value)
	if err != nil {
		return nil, err
	}
	var whole object
	err = parse(data, &whole)
	return whole, err
}

// parse keeps the digits of each number, which a float would round.
func parse(data []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(target)
}

// encode leaves the escaping of HTML to the caller's encoder.
func encode(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(buffer.Bytes()), err
}
