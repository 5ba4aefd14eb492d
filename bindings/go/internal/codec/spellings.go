package codec

import (
	"maps"
	"reflect"
	"regexp"
	"strings"
)

// A Spelling is another key under which some release of the platform has a field of the contract.
type Spelling struct {
	Contract, Other string
	// HasTypedRef says that under the other key, `ref` is a mapping such as `{branch: main}`.
	HasTypedRef bool
}

var fullCommit = regexp.MustCompile(`^[0-9A-Fa-f]{40}([0-9A-Fa-f]{24})?$`)

// inContractKeys copies each field that has only its other key to the contract's.
func inContractKeys(whole object, spellings []Spelling) object {
	for _, spelling := range spellings {
		fields := contractOf(whole)
		if isUnset(fields[spelling.Contract]) && !isUnset(fields[spelling.Other]) {
			whole = withField(whole, spelling.Contract, spelling.toContract(fields[spelling.Other]))
		}
	}
	return whole
}

// inStoredKeys writes each changed field under the keys that the stored object has it under.
func inStoredKeys(original, changed object, spellings []Spelling) object {
	stored := contractOf(original)
	asRead := contractOf(inContractKeys(original, spellings))
	for _, spelling := range spellings {
		if isUnset(stored[spelling.Other]) {
			continue
		}
		value := contractOf(changed)[spelling.Contract]
		if !reflect.DeepEqual(value, asRead[spelling.Contract]) {
			changed = withField(changed, spelling.Other, spelling.toOther(value, stored[spelling.Other]))
		}
		if isUnset(stored[spelling.Contract]) {
			changed = withField(changed, spelling.Contract, stored[spelling.Contract])
		}
	}
	return changed
}

func (spelling Spelling) toContract(value any) any {
	repository, _ := value.(object)
	typed, _ := repository["ref"].(object)
	if !spelling.HasTypedRef || len(typed) != 1 {
		return value
	}
	for key, prefix := range map[string]string{"branch": "", "tag": "refs/tags/", "commit": ""} {
		if name, isText := typed[key].(string); isText {
			return with(repository, "ref", prefix+name)
		}
	}
	return value
}

func (spelling Spelling) toOther(value, stored any) any {
	repository, _ := value.(object)
	ref, isText := repository["ref"].(string)
	if !spelling.HasTypedRef || !isText {
		return value
	}
	// As a string, a short commit looks like a branch, so a ref that has not changed stays as it was.
	if asRead, _ := spelling.toContract(stored).(object); asRead["ref"] == ref {
		return with(repository, "ref", stored.(object)["ref"])
	}
	typed := object{"branch": strings.TrimPrefix(ref, "refs/heads/")}
	if tag, isTag := strings.CutPrefix(ref, "refs/tags/"); isTag {
		typed = object{"tag": tag}
	} else if fullCommit.MatchString(ref) {
		typed = object{"commit": ref}
	}
	return with(repository, "ref", typed)
}

func isUnset(value any) bool {
	items, isList := value.([]any)
	return value == nil || value == "" || (isList && len(items) == 0)
}

func contractOf(whole object) object {
	spec, _ := whole["spec"].(object)
	fields, _ := spec["contract"].(object)
	return fields
}

// withField returns a copy of an object in which one field of the contract has this value, or for nil is absent.
func withField(whole object, key string, value any) object {
	if contractOf(whole) == nil {
		return whole
	}
	return with(whole, "spec", with(whole["spec"].(object), "contract", with(contractOf(whole), key, value)))
}

func with(fields object, key string, value any) object {
	copied := maps.Clone(fields)
	if copied[key] = value; value == nil {
		delete(copied, key)
	}
	return copied
}
