package render

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

func (p *plan) meta(name, component string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: p.namespace, Labels: p.labelsOf(component, nil)}
}

func (p *plan) labelsOf(component string, extra map[string]string) map[string]string {
	labels := map[string]string{label.ManagedBy: label.Operator, label.Instance: p.name, label.Component: component}
	maps.Copy(labels, extra)
	return labels
}

// notForPods matches the labels of a service that its pods do not get. The operator and Kueue act on some. Tools that
// deploy the service use the others to claim it, or change them with each release, which would reload every model.
var notForPods = regexp.MustCompile(`^(pod-template-hash$|app\.kubernetes\.io/version$|([^/]+\.)?` +
	`(noctaya\.io|serving\.assay\.dev|kueue\.x-k8s\.io|helm\.sh|fluxcd\.io|argoproj\.io|applyset\.kubernetes\.io)/)`)

// podLabels are the service's own labels, such as a cost centre's, under those of the operator.
func (p *plan) podLabels(component string, extra map[string]string) map[string]string {
	labels := map[string]string{}
	for key, value := range p.labels {
		if !notForPods.MatchString(key) {
			labels[key] = value
		}
	}
	maps.Copy(labels, p.labelsOf(component, extra))
	return labels
}

// backendSelector leaves out the runtime, which may change while a Deployment's selector may not.
func (p *plan) backendSelector() map[string]string {
	return map[string]string{v1alpha1.LabelService: p.name, label.Component: label.Backend}
}

func (p *plan) gatewaySelector() map[string]string {
	return map[string]string{v1alpha1.LabelGateway: p.name}
}

func kind(apiVersion, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
}

// suffixed returns a name of at most 63 characters that differs whenever base or the identity does.
func suffixed(base string, identity ...string) string {
	sum := sha256.Sum256([]byte(base + "\x00" + strings.Join(identity, "\x00")))
	return base[:min(len(base), 54)] + "-" + hex.EncodeToString(sum[:4])
}
