// Package contract judges BlanketOps resources by the documented contract.
//
// It has the rules for one resource. What a release of the platform does otherwise, and the rules
// between resources, are in the Rust crate, the command and the JavaScript package.
package contract

import (
	"encoding/json"
	"strings"
)

// A Violation is one thing that is wrong with a resource. It never quotes a value.
type Violation struct {
	// Rule is the name that `blanketops explain` takes.
	Rule string `json:"rule"`
	// Path leads to the field, as in `spec.contract.serviceUnits[1]`. It is empty for the whole resource.
	Path string `json:"path,omitempty"`
	// Severity is `error` or `warning`.
	Severity string `json:"severity"`
	// Message says what is wrong.
	Message string `json:"message"`
	// Help says what to do about it, where that is known.
	Help string `json:"help,omitempty"`
}

// IsError reports whether the violation makes the resource invalid.
func (v Violation) IsError() bool {
	return v.Severity == "error"
}

// String returns the violation on one line.
func (v Violation) String() string {
	line := v.Message + " [" + v.Rule + "]"
	if v.Path == "" {
		return line
	}
	return v.Path + ": " + line
}

// Violations are the errors that make a resource invalid.
type Violations []Violation

// Error gives each violation a line.
func (all Violations) Error() string {
	lines := make([]string, len(all))
	for index, violation := range all {
		lines[index] = violation.String()
	}
	return strings.Join(lines, "\n")
}

// Check returns every error and warning of one manifest in JSON, as `blanketops check --platform none` finds them.
// Anything that is not one resource gives an error. It is safe to call from several goroutines.
func Check(data []byte) []Violation {
	return judge(data, true)
}

// Validate returns the errors of a program's value as [Violations], or nil. The Validate method of each kind calls it.
//
// Unlike a manifest, such a value may have a phase, and fields that a newer release has written. If it has a
// `resourceVersion`, others write its status too, and nothing in that is an error.
func Validate(resource any) error {
	data, err := json.Marshal(resource)
	if err != nil {
		return err
	}
	var errors Violations
	for _, violation := range judge(data, false) {
		if violation.IsError() {
			errors = append(errors, violation)
		}
	}
	if errors == nil {
		return nil
	}
	return errors
}
