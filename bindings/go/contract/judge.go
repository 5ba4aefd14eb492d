package contract

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// A walk reads one resource by the tables, and then validates what it could read.
type walk struct {
	*allTables
	isManifest bool
	found      []Violation
	// unread has the values that have had their violation, and set off no other.
	unread map[string]bool
}

func judge(data []byte, isManifest bool) []Violation {
	w := &walk{allTables: tables(), isManifest: isManifest, unread: map[string]bool{}}
	root := w.readRoot(data)
	if root == nil {
		return w.found
	}
	kind := w.identify(root)
	if kind == nil {
		return w.found
	}
	table := w.Messages[kind.Message]
	w.repeatedKeys(root, table, false, nil)
	resource := w.readMessage(root, table, inEnvelope, nil)
	w.checkMessage(resource, inEnvelope, nil)
	if isManifest {
		w.checkManifest(kind, root, resource)
	} else if resource.at("metadata.resourceVersion") != nil {
		w.found = slices.DeleteFunc(w.found, func(found Violation) bool { return strings.HasPrefix(found.Path, "status") })
	}
	return w.found
}

func (w *walk) add(rule string, at *path, message, help string) {
	violation := Violation{Rule: rule, Path: at.String(), Severity: w.Rules[rule].Severity, Message: message, Help: help}
	w.found = append(w.found, violation)
}

// report leaves out what only follows from a value that could not be read.
func (w *walk) report(rule string, at *path, message, help string) {
	if !w.isUnread(at) {
		w.add(rule, at, message, help)
	}
}

func (w *walk) isUnread(at *path) bool {
	for ; at != nil && len(w.unread) > 0; at = at.parent {
		if w.unread[at.identity()] {
			return true
		}
	}
	return false
}

func (w *walk) readRoot(data []byte) *object {
	if !utf8.Valid(data) {
		w.add("encoding", nil, "the text is not UTF-8", "")
		return nil
	}
	node, err := parse(bytes.TrimPrefix(data, []byte("\uFEFF")))
	root, isObject := node.(*object)
	switch {
	case errors.Is(err, errTooDeep):
		w.add("limit", nil, err.Error(), "")
	case err != nil:
		w.add("syntax", nil, "the text is not JSON: "+err.Error(), "")
	case !isObject:
		w.add("wrong-type", nil, "expected one resource, which is a mapping", "")
	default:
		return root
	}
	return nil
}

// identify says which of `kind` and `apiVersion` is wrong, unless they name a resource together.
func (w *walk) identify(root *object) *kindTable {
	var kindNames, apiVersions, apiVersionsOfKind []string
	for index, kind := range w.Kinds {
		kindNames = append(kindNames, kind.Kind)
		apiVersions = append(apiVersions, kind.APIVersion)
		if root.values["kind"] != kind.Kind {
			continue
		}
		if root.values["apiVersion"] == kind.APIVersion {
			return &w.Kinds[index]
		}
		apiVersionsOfKind = append(apiVersionsOfKind, kind.APIVersion)
	}
	if apiVersionsOfKind != nil {
		w.misnamed(root, "apiVersion", apiVersionsOfKind)
		return nil
	}
	w.misnamed(root, "kind", kindNames)
	if written, _ := root.values["apiVersion"].(string); !slices.Contains(apiVersions, written) {
		w.misnamed(root, "apiVersion", apiVersions)
	}
	return nil
}

func (w *walk) misnamed(root *object, key string, choices []string) {
	slices.Sort(choices)
	help := useOneOf(slices.Compact(choices))
	at := (*path)(nil).field(key)
	written := root.values[key]
	list, isList := written.([]any)
	if _, isText := written.(string); written == nil || written == "" || (isList && len(list) == 0) {
		w.add("required", at, "`"+key+"` is required", help)
	} else if isText {
		w.add("unknown-kind", at, "this is not the right `"+key+"`", help)
	} else {
		w.add("wrong-type", at, "`"+key+"` must be a string", help)
	}
}

// checkManifest has what holds for a text that somebody wrote, and not for a program's value.
func (w *walk) checkManifest(kind *kindTable, root *object, resource *value) {
	metadata := (*path)(nil).field("metadata")
	if written, isObject := root.values["metadata"].(*object); isObject {
		for _, key := range []string{"creationTimestamp", "deletionTimestamp"} {
			if written.values[key] == "" {
				w.add("invalid-format", metadata.field(key), "the API server refuses an empty time", "remove it")
				break
			}
		}
	}
	for _, state := range kind.ForbiddenInManifests {
		// A value that this release does not know was written by hand all the same.
		fails := func(test stateTest) bool {
			if test.Test == "set" {
				return resource.at(test.Path) == nil
			}
			return !test.holds(resource) || w.isUnread((*path)(nil).join(test.Path))
		}
		if !slices.ContainsFunc(state.When, fails) {
			w.add(state.Rule, (*path)(nil).join(state.At), state.Message, state.Help)
		}
	}
	ignored := resource.at("metadata.annotations").child(w.IgnoreAnnotation).text()
	w.silence(ignored, metadata.field("annotations").key(w.IgnoreAnnotation))
}

// silence drops the violations of the rules that the resource's annotation names.
func (w *walk) silence(annotation string, at *path) {
	names := strings.Split(annotation, ",")
	for index := range names {
		names[index] = strings.TrimSpace(names[index])
	}
	slices.Sort(names)
	var mistakes []Violation
	for _, name := range slices.Compact(names) {
		if w.Rules[name].CanBeIgnored {
			w.found = slices.DeleteFunc(w.found, func(found Violation) bool { return found.Rule == name })
		} else if name != "" {
			message := "one of these names is no rule that an annotation can silence"
			mistakes = append(mistakes, Violation{Rule: "unsupported-value", Path: at.String(), Severity: "warning", Message: message})
		}
	}
	w.found = append(w.found, mistakes...)
}

func useOneOf(choices []string) string {
	return "use one of `" + strings.Join(choices, "`, `") + "`"
}
