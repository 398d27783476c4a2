//go:build lab

package labtest

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func TestAServiceWhoseKeyIsMissingIsClosedAndSaysWhy(t *testing.T) {
	c, ctx := startCluster(t, "nvidia", lab.Config{}), t.Context()
	run := c.attempt(t, "models", nil)
	service, err := run.Main(ctx)
	must(t, err)
	must(t, c.Patch(ctx, service.Service.DeepCopy(), client.RawPatch(types.MergePatchType,
		[]byte(`{"spec":{"endpoint":{"authentication":{"secretRef":{"name":"key"}}}}}`))))
	must(t, kube.Await(ctx, "no open gateway, and a status that says why", time.Minute, func(ctx context.Context) error {
		status, err := service.Handle.Status(ctx)
		gateways, listErr := c.PodsMatching(ctx, run.Namespace.Name, v1alpha1.LabelGateway)
		if said := status.Summary; len(gateways) != 1 || kube.Ready(gateways[0]) ||
			!strings.Contains(said, "the entry api-key of the Secret key: it does not exist; create it") {
			return errors.Join(errors.New(said+"; "+kube.Describe(gateways...)), err, listErr)
		}
		return nil
	}))

	must(t, c.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: run.Namespace.Name, Name: "key"},
		StringData: map[string]string{"api-key": "right"},
	}))
	must(t, kube.Await(ctx, "the gateway to recover", 4*time.Minute,
		c.RolledOut(run.Namespace.Name, v1alpha1.GatewayName(service.Name()))))
	must(t, service.AwaitGateway(ctx))
	if record := service.Gateway.Question(ctx, harness.AsJSON); record.Status != http.StatusUnauthorized {
		t.Errorf("with no key: %d", record.Status)
	}
	service.Gateway.Client.APIKey = "right"
	_, err = service.Wake(ctx, harness.AsJSON)
	must(t, err)
}
