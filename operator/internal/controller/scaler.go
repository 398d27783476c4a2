package controller

import (
	"context"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/assay-project/assay/operator/internal/status"
)

// annotationAwaitsGateway tells the operator's pause of a new ScaledObject from one that a person has set.
const annotationAwaitsGateway = "serving.noctaya.io/awaits-gateway"

// syncScaler keeps a new ScaledObject paused until the gateway is first ready. KEDA backs off for ever longer from a
// scaler that does not answer, but takes up an object at once when its pause ends.
func (p *pass) syncScaler(ctx context.Context, want *kedav1.ScaledObject) error {
	if p.seen.KEDAMissing {
		return nil
	}
	if p.holdsScaler() {
		want.Annotations = map[string]string{kedav1.PausedAnnotation: "true", annotationAwaitsGateway: "true"}
	}
	err := apply(ctx, p.parent, want, func(live *kedav1.ScaledObject) {
		live.Spec = want.Spec
		if live.Annotations[annotationAwaitsGateway] != "" {
			delete(live.Annotations, annotationAwaitsGateway)
			delete(live.Annotations, kedav1.PausedAnnotation)
		}
	})
	if apierrors.IsNotFound(err) && p.seen.Scaler == nil { // KEDA has been uninstalled
		p.seen.KEDAMissing, err = true, nil
	}
	return err
}

// holdsScaler reports whether the operator's own pause goes on. It ends only after KEDA has recorded it: KEDA may miss
// the end of a pause that it is still recording, and then calls the object paused for good.
func (p *pass) holdsScaler() bool {
	live, gatewayReady := p.seen.Scaler, status.Available(p.seen.Gateway)
	if live == nil {
		return !gatewayReady
	}
	recorded := live.Status.Conditions.GetPausedCondition()
	return live.Annotations[annotationAwaitsGateway] != "" && (!gatewayReady || !recorded.IsTrue())
}
