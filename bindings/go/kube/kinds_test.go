package kube

import (
	"math/rand"
	"reflect"
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/api/apitesting/fuzzer"
	"k8s.io/apimachinery/pkg/api/apitesting/roundtrip"
	metafuzzer "k8s.io/apimachinery/pkg/apis/meta/fuzzer"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/randfill"

	environmentsv1 "blanketops.invalid/contract/bindings/go/environments/v1"
	environmentsv1alpha1 "blanketops.invalid/contract/bindings/go/environments/v1alpha1"
	environmentsv1beta1 "blanketops.invalid/contract/bindings/go/environments/v1beta1"
	eventsv1 "blanketops.invalid/contract/bindings/go/events/v1"
	eventsv1alpha1 "blanketops.invalid/contract/bindings/go/events/v1alpha1"
	eventsv1beta1 "blanketops.invalid/contract/bindings/go/events/v1beta1"
	"blanketops.invalid/contract/bindings/go/internal/codec"
	networksv1 "blanketops.invalid/contract/bindings/go/networks/v1"
	networksv1alpha1 "blanketops.invalid/contract/bindings/go/networks/v1alpha1"
	networksv1beta1 "blanketops.invalid/contract/bindings/go/networks/v1beta1"
	sourcesv1 "blanketops.invalid/contract/bindings/go/sources/v1"
	sourcesv1alpha1 "blanketops.invalid/contract/bindings/go/sources/v1alpha1"
	sourcesv1beta1 "blanketops.invalid/contract/bindings/go/sources/v1beta1"
)

func TestEveryKindSurvivesARoundTrip(t *testing.T) {
	scheme := runtime.NewScheme()
	all := runtime.NewSchemeBuilder(
		environmentsv1.AddToScheme, environmentsv1beta1.AddToScheme, environmentsv1alpha1.AddToScheme,
		eventsv1.AddToScheme, eventsv1beta1.AddToScheme, eventsv1alpha1.AddToScheme,
		networksv1.AddToScheme, networksv1beta1.AddToScheme, networksv1alpha1.AddToScheme,
		sourcesv1.AddToScheme, sourcesv1beta1.AddToScheme, sourcesv1alpha1.AddToScheme,
	)
	if err := all.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	codecs := serializer.NewCodecFactory(scheme)
	// These two hold JSON, which random bytes are not.
	ofJSON := func(serializer.CodecFactory) []any {
		return []any{
			func(raw *runtime.RawExtension, c randfill.Continue) {
				raw.Raw = []byte(`{"a":` + strconv.Itoa(c.Int()) + `}`)
			},
			func(stored *codec.Stored, _ randfill.Continue) { *stored = nil },
		}
	}
	filler := fuzzer.FuzzerFor(fuzzer.MergeFuzzerFuncs(metafuzzer.Funcs, ofJSON), rand.NewSource(1), codecs)

	tested := 0
	for kind, goType := range scheme.AllKnownTypes() {
		if goType.PkgPath() != reflect.TypeFor[metav1.Status]().PkgPath() {
			filler.RandSource(rand.NewSource(1))
			roundtrip.RoundTripSpecificKindWithoutProtobuf(t, kind, scheme, codecs, filler, nil)
			tested++
		}
	}
	if tested != 9*3*2 {
		t.Errorf("%d kinds and lists are registered", tested)
	}
}

func TestViolationsBecomeFieldErrors(t *testing.T) {
	route := networksv1.Route{}
	route.Name = "shop"
	route.Spec.Contract.Host = "https://secret"
	list := ErrorList(route.Validate())
	if list[0].Type != field.ErrorTypeInvalid || list[0].Field != "spec.contract.host" || list[1].Type != field.ErrorTypeRequired {
		t.Error(list)
	}
	if ErrorList(nil) != nil {
		t.Error("no error gives a list")
	}
}
