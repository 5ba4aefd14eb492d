package codec

import (
	"maps"
	"reflect"
)

// The keys by which Kubernetes' lists tell their entries apart.
var identityKeys = []string{"uid", "name", "type"}

// carry makes in stored JSON the changes that lead from before to after, which are what a struct wrote.
func carry(stored, before, after any) any {
	if reflect.DeepEqual(before, after) {
		return stored
	}
	switch after := after.(type) {
	case object:
		// A struct that was empty was not written, though the stored one may have unknown keys.
		before, _ := before.(object)
		if stored, isStored := stored.(object); isStored {
			return carryFields(stored, before, after)
		}
	case []any:
		stored, _ := stored.([]any)
		if before, _ := before.([]any); len(before) == len(stored) {
			return carryEntries(stored, before, after)
		}
	}
	return after
}

func carryFields(stored, before, after object) object {
	result := object{}
	maps.Copy(result, stored)
	for key := range before {
		if _, isKept := after[key]; !isKept {
			delete(result, key)
		}
	}
	for key, value := range after {
		if old, wasThere := before[key]; !wasThere || !reflect.DeepEqual(old, value) {
			result[key] = carry(stored[key], old, value)
		}
	}
	return result
}

// carryEntries starts each entry from the stored one that it equals, or else shares its identity or its place with.
func carryEntries(stored, before, after []any) []any {
	kinships := []func(old, current int) bool{
		func(old, current int) bool { return reflect.DeepEqual(before[old], after[current]) },
		func(old, current int) bool {
			return identity(after[current]) != "" && identity(before[old]) == identity(after[current])
		},
		func(old, current int) bool {
			return old == current && len(before) == len(after) && identity(after[current]) == ""
		},
	}
	result := append([]any{}, after...)
	isTaken := make([]bool, len(before))
	hasOrigin := make([]bool, len(after))
	for _, isKin := range kinships {
		for current := range after {
			for old := 0; old < len(before) && !hasOrigin[current]; old++ {
				if !isTaken[old] && isKin(old, current) {
					isTaken[old] = true
					hasOrigin[current] = true
					result[current] = carry(stored[old], before[old], after[current])
				}
			}
		}
	}
	return result
}

func identity(entry any) string {
	fields, _ := entry.(object)
	for _, key := range identityKeys {
		if text, _ := fields[key].(string); text != "" {
			return text
		}
	}
	return ""
}
