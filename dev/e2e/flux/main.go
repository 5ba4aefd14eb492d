// Command flux prints what Flux's own library makes of some repositories, as one line of JSON for each.
//
// Each repository has a file cluster/all.yaml with one Kustomization, its GitRepository and its ConfigMaps.
package main

import (
	"context"
	"encoding/json"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/fluxcd/pkg/kustomize"
	"github.com/fluxcd/pkg/sourceignore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type outcome struct {
	Resources []map[string]any `json:"resources"`
	Error     string           `json:"error,omitempty"`
}

// cluster answers the library's requests for ConfigMaps. It asks for nothing else.
type cluster struct {
	client.Client
	objects []unstructured.Unstructured
}

func (c cluster) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	for _, object := range c.objects {
		if object.GetKind() == "ConfigMap" && object.GetName() == key.Name {
			return runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into)
		}
	}
	return apierrors.NewNotFound(schema.GroupResource{Resource: "configmaps"}, key.Name)
}

func (c cluster) only(kind string) unstructured.Unstructured {
	for _, object := range c.objects {
		if object.GetKind() == kind {
			return object
		}
	}
	log.Fatalf("there is no %s", kind)
	return unstructured.Unstructured{}
}

func main() {
	encoder := json.NewEncoder(os.Stdout)
	for _, repository := range os.Args[1:] {
		resources, err := deliver(repository, readCluster(repository))
		result := outcome{Resources: resources}
		if err != nil {
			result.Error = err.Error()
		}
		must(encoder.Encode(result))
	}
}

func readCluster(repository string) cluster {
	text, err := os.ReadFile(filepath.Join(repository, "cluster", "all.yaml"))
	must(err)
	var result cluster
	for _, line := range strings.Split(string(text), "\n---\n") {
		var object unstructured.Unstructured
		must(object.UnmarshalJSON([]byte(line)))
		result.objects = append(result.objects, object)
	}
	return result
}

// deliver takes the steps of the kustomize-controller, up to the point where that applies.
func deliver(repository string, c cluster) ([]map[string]any, error) {
	artifact, err := os.MkdirTemp("", "artifact")
	must(err)
	defer os.RemoveAll(artifact)
	archive(repository, artifact, specText(c.only("GitRepository"), "ignore"))

	kustomization := c.only("Kustomization")
	folder := filepath.Join(artifact, specText(kustomization, "path"))
	if _, err := os.Stat(folder); err != nil {
		return nil, err
	}
	if _, err := kustomize.NewGenerator(artifact, kustomization).WriteFile(folder); err != nil {
		return nil, err
	}
	built, err := kustomize.SecureBuild(artifact, folder, false)
	if err != nil {
		return nil, err
	}
	var resources []map[string]any
	for _, resource := range built.Resources() {
		strict := kustomize.SubstituteWithStrict(true)
		if _, err := kustomize.SubstituteVariables(context.Background(), c, kustomization, resource, strict); err != nil {
			return nil, err
		}
		data, err := resource.Map()
		if err != nil {
			return nil, err
		}
		resources = append(resources, data)
	}
	return resources, nil
}

// archive copies the files that the source-controller would put into an artifact.
func archive(repository, artifact, ignore string) {
	domain := strings.Split(repository, string(filepath.Separator))
	patterns, err := sourceignore.LoadIgnorePatterns(repository, domain)
	must(err)
	patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(ignore), domain)...)
	matcher := sourceignore.NewMatcher(append(sourceignore.VCSPatterns(domain), patterns...))
	if len(patterns) == 0 {
		matcher = sourceignore.NewDefaultMatcher(nil, domain)
	}
	must(filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || matcher.Match(strings.Split(path, string(filepath.Separator)), false) {
			return err
		}
		content, err := os.ReadFile(path)
		must(err)
		copied := filepath.Join(artifact, strings.TrimPrefix(path, repository))
		must(os.MkdirAll(filepath.Dir(copied), 0o700))
		return os.WriteFile(copied, content, 0o600)
	}))
}

func specText(object unstructured.Unstructured, key string) string {
	text, _, err := unstructured.NestedString(object.Object, "spec", key)
	must(err)
	return text
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
