// Ready reads one resource as the API server sent it, validates it, and prints it with a status that says it is ready.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	common "blanketops.invalid/contract/bindings/go/common/v1"
	environments "blanketops.invalid/contract/bindings/go/environments/v1alpha1"
	events "blanketops.invalid/contract/bindings/go/events/v1alpha1"
	networks "blanketops.invalid/contract/bindings/go/networks/v1alpha1"
	sources "blanketops.invalid/contract/bindings/go/sources/v1alpha1"
)

func rewrite[T any, P interface {
	*T
	Validate() error
}](data []byte, change func(*T)) error {
	resource := P(new(T))
	if err := json.Unmarshal(data, resource); err != nil {
		return err
	}
	change(resource)
	return errors.Join(resource.Validate(), json.NewEncoder(os.Stdout).Encode(resource))
}

func run(kind string, data []byte) error {
	yes := true
	conditions := []metav1.Condition{{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Done", LastTransitionTime: metav1.Now()}}
	switch kind {
	case "environment":
		return rewrite(data, func(it *environments.Environment) {
			it.Status = environments.EnvironmentStatus{Phase: common.EnvironmentPhaseReady}
		})
	case "gitrepository":
		return rewrite(data, func(it *sources.GitRepository) {
			it.Status = sources.GitRepositoryStatus{Ready: &yes}
		})
	case "githubevent":
		return rewrite(data, func(it *events.GitHubEvent) {
			it.Status = events.GitHubEventStatus{Phase: common.EventPhaseReady}
		})
	case "build":
		return rewrite(data, func(it *environments.Build) {
			it.Status = environments.BuildStatus{Phase: common.BuildPhaseSucceeded}
		})
	case "package":
		return rewrite(data, func(it *environments.Package) {
			it.Status = environments.PackageStatus{Phase: common.PackagePhaseReady}
		})
	case "serviceunit":
		return rewrite(data, func(it *environments.ServiceUnit) {
			it.Status = environments.ServiceUnitStatus{Phase: common.ServiceUnitPhaseReady}
		})
	case "deployment":
		return rewrite(data, func(it *environments.Deployment) {
			it.Status = environments.DeploymentStatus{Phase: common.DeploymentPhaseReady, Conditions: conditions}
		})
	case "route":
		return rewrite(data, func(it *networks.Route) {
			it.Status = networks.RouteStatus{Phase: common.RoutePhaseReady}
		})
	case "domain":
		return rewrite(data, func(it *networks.Domain) {
			it.Status = networks.DomainStatus{Conditions: conditions}
		})
	}
	return errors.New("no such kind: " + kind)
}

func main() {
	data, err := io.ReadAll(os.Stdin)
	if err == nil {
		err = run(os.Args[1], data)
	}
	if err != nil {
		log.Fatal(err)
	}
}
