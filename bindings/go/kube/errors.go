// Package kube gives violations the form that admission webhooks and apimachinery's errors take.
package kube

import (
	"errors"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"blanketops.invalid/contract/bindings/go/contract"
)

var errorTypes = map[string]field.ErrorType{
	"required":            field.ErrorTypeRequired,
	"unsupported-value":   field.ErrorTypeNotSupported,
	"unsupported-runtime": field.ErrorTypeNotSupported,
	"duplicate-entry":     field.ErrorTypeDuplicate,
	"wrong-type":          field.ErrorTypeTypeInvalid,
	"conflicting-fields":  field.ErrorTypeForbidden,
	"unknown-field":       field.ErrorTypeForbidden,
}

// ErrorList converts what a Validate method returns. It leaves warnings out, and shows no value of the resource.
func ErrorList(err error) field.ErrorList {
	var violations contract.Violations
	if err != nil && !errors.As(err, &violations) {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	var list field.ErrorList
	for _, violation := range violations {
		if !violation.IsError() {
			continue
		}
		errorType, isKnown := errorTypes[violation.Rule]
		if !isKnown {
			errorType = field.ErrorTypeInvalid
		}
		path := violation.Path
		violation.Path = ""
		list = append(list, &field.Error{Type: errorType, Field: path, BadValue: field.OmitValueType{}, Detail: violation.String()})
	}
	return list
}
