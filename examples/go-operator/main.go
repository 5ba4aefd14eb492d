// An operator that says on each ServiceUnit whether it keeps the contract. It runs on the platform's CRDs and on ours.
package main

import (
	"context"
	"log"
	"log/slog"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	environments "blanketops.invalid/contract/bindings/go/environments/v1alpha1"
)

type reconciler struct {
	client client.Client
}

func (r reconciler) Reconcile(ctx context.Context, unit *environments.ServiceUnit) (reconcile.Result, error) {
	valid := metav1.Condition{
		Type:               "example.com/Valid",
		Status:             metav1.ConditionTrue,
		Reason:             "Valid",
		ObservedGeneration: unit.Generation,
	}
	// A malformed unit arrives like any other, and this says what is wrong with it.
	if err := unit.Validate(); err != nil {
		valid.Status = metav1.ConditionFalse
		valid.Reason = "Invalid"
		valid.Message = err.Error()
	}
	if !meta.SetStatusCondition(&unit.Status.Conditions, valid) {
		return reconcile.Result{}, nil
	}
	// An update names the version that it rests on, so it cannot undo another writer's. A conflict is tried again.
	return reconcile.Result{}, r.client.Status().Update(ctx, unit)
}

func run() error {
	scheme := runtime.NewScheme()
	if err := environments.AddToScheme(scheme); err != nil {
		return err
	}
	options := manager.Options{Scheme: scheme, Metrics: metrics.Options{BindAddress: "0"}}
	operator, err := manager.New(config.GetConfigOrDie(), options)
	if err != nil {
		return err
	}
	units := reconcile.AsReconciler(operator.GetClient(), reconciler{operator.GetClient()})
	if err := builder.ControllerManagedBy(operator).For(&environments.ServiceUnit{}).Complete(units); err != nil {
		return err
	}
	return operator.Start(signals.SetupSignalHandler())
}

func main() {
	runtimelog.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
