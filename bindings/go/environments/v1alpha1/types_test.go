package v1alpha1

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	common "blanketops.invalid/contract/bindings/go/common/v1"
	"blanketops.invalid/contract/bindings/go/contract"
)

const unitJSON = `{"apiVersion": "environments.blanketops.dev/v1alpha1", "kind": "ServiceUnit", "later": [1],
	"metadata": {"name": "api", "labels": {"a": "b"}, "creationTimestamp": null, "finalizers": []},
	"spec": {"contract": {"type": "static", "image": "api:1", "Image": "other", "appType": "", "containerPort": 80, "size": 1}}}`

func readUnit(t *testing.T) *ServiceUnit {
	unit := &ServiceUnit{}
	if err := json.Unmarshal([]byte(unitJSON), unit); err != nil {
		t.Fatal(err)
	}
	return unit
}

func sameJSON(t *testing.T, value any, text string) bool {
	written, err := json.Marshal(value)
	var ours, theirs any
	if err := errors.Join(err, json.Unmarshal(written, &ours), json.Unmarshal([]byte(text), &theirs)); err != nil {
		t.Fatal(err)
	}
	return reflect.DeepEqual(ours, theirs)
}

func TestARoundTripKeepsUnknownKeysAndEmptyValues(t *testing.T) {
	unit := readUnit(t)
	if unit.GetContract().Type != common.ServiceUnitTypeStatic || unit.GetContract().Image != "api:1" {
		t.Errorf("%+v", unit.GetContract())
	}
	if !sameJSON(t, unit, unitJSON) || !sameJSON(t, *unit, unitJSON) {
		t.Error("the unit has changed")
	}
}

func TestACopySharesNothing(t *testing.T) {
	unit := readUnit(t)
	copied := unit.DeepCopy()
	if !reflect.DeepEqual(unit, copied) {
		t.Error("the copy differs")
	}
	copied.Labels["a"] = "c"
	*copied.Spec.Contract.Size = 2
	copied.Stored["later"][1] = '2'
	if !sameJSON(t, unit, unitJSON) || (*ServiceUnit)(nil).DeepCopy() != nil {
		t.Error("the original has changed")
	}
}

func TestGettersApplyDefaults(t *testing.T) {
	var policy *RetryPolicy
	var source *BuildSource
	if policy.GetOnFailure() || source.GetContextDir() != "." {
		t.Error(policy.GetOnFailure(), source.GetContextDir())
	}
}

func TestValidateReturnsTheErrors(t *testing.T) {
	unit := readUnit(t)
	if err := unit.Validate(); err != nil {
		t.Error(err)
	}
	unit.Spec.Contract.Image = ""
	var found contract.Violations
	if !errors.As(unit.Validate(), &found) || found[0].Rule != "artifact-source" || found[0].Path != "spec.contract.image" {
		t.Error(found)
	}
}

func TestAMalformedObjectIsKeptReportedAndCanBeMended(t *testing.T) {
	malformed := strings.Replace(unitJSON, `"size": 1`, `"size": "1", "buildRef": 7`, 1)
	var list ServiceUnitList
	if err := json.Unmarshal([]byte(`{"items": [`+malformed+`,`+unitJSON+`]}`), &list); err != nil {
		t.Fatal(err)
	}
	unit := &list.Items[0]
	var found contract.Violations
	if !errors.As(unit.Validate(), &found) || len(found) != 2 || found[0].Rule != "wrong-type" || list.Items[1].Validate() != nil {
		t.Error(found)
	}
	if unit.Name != "api" || unit.GetContract().GetContainerPort() != 80 || !sameJSON(t, unit, malformed) {
		t.Error("the unit has changed")
	}
	size := int32(3)
	unit.Spec.Contract.Size = &size
	if !sameJSON(t, unit, strings.Replace(malformed, `"size": "1"`, `"size": 3`, 1)) {
		t.Error("more than the size has changed")
	}
}

func TestAConditionIsWrittenBesideOthersAndWithItsMessage(t *testing.T) {
	const theirs = `{"type": "Theirs", "status": "True", "later": 1}`
	const mine = `{"type": "Mine", "status": "True", "reason": "Seen", "message": "", "lastTransitionTime": "1970-01-01T00:00:01Z"}`
	withConditions := func(list string) string {
		return strings.Replace(unitJSON, `"later": [1]`, `"status": {"conditions": [`+list+`]}`, 1)
	}
	var unit ServiceUnit
	if err := json.Unmarshal([]byte(withConditions(theirs)), &unit); err != nil {
		t.Fatal(err)
	}
	before := unit.DeepCopy()
	meta.SetStatusCondition(&unit.Status.Conditions, metav1.Condition{Type: "Mine", Status: "True", Reason: "Seen", LastTransitionTime: metav1.Unix(1, 0)})
	if !sameJSON(t, unit, withConditions(theirs+","+mine)) {
		t.Error("the conditions differ")
	}
	if equality.Semantic.DeepEqual(before, &unit) || !equality.Semantic.DeepEqual(unit.DeepCopy(), &unit) {
		t.Error("the comparison is wrong")
	}
	if unit.Validate() == nil {
		t.Error("a condition without a reason passes in a new object")
	}
	if unit.ResourceVersion = "7"; unit.Validate() != nil {
		t.Error("another writer's condition blocks a stored object")
	}
}

func TestATypeThatEmbedsAContractKeepsItsOwnFields(t *testing.T) {
	const text = `{"image": "api:1", "owner": "us"}`
	var preview struct {
		ServiceUnitContract `json:",inline"`
		Owner               string `json:"owner"`
	}
	if err := json.Unmarshal([]byte(text), &preview); err != nil || preview.Image != "api:1" || !sameJSON(t, preview, text) {
		t.Error(preview, err)
	}
}

func TestAPackageIsReadAndWrittenInTheSpellingOfItsRelease(t *testing.T) {
	const text = `{"metadata": {"name": "config"}, "spec": {"contract": {"packageName": "shop", "packageVersion": "v1",
		"packageRepository": {"url": "https://example.com/a"},
		"stateRepo": {"url": "https://example.com/b", "path": "a", "strategy": "kustomization", "ref": {"commit": "9fceb02"}}}}}`
	var config Package
	if err := json.Unmarshal([]byte(text), &config); err != nil {
		t.Fatal(err)
	}
	fields := config.GetContract()
	if err := config.Validate(); err != nil || fields.Name != "shop" || fields.StateRepository.Ref != "9fceb02" || !sameJSON(t, config, text) {
		t.Error(fields, err)
	}
	fields.Version = "v2"
	fields.StateRepository.Path = "b"
	changed := strings.NewReplacer(`"v1"`, `"v2"`, `"path": "a"`, `"path": "b"`).Replace(text)
	if !sameJSON(t, config, changed) {
		t.Error("a change is not under the release's key")
	}
	fields.StateRepository.Ref = "refs/tags/v3"
	if !sameJSON(t, config, strings.Replace(changed, `"commit": "9fceb02"`, `"tag": "v3"`, 1)) {
		t.Error("the ref is not in the release's form")
	}
}
