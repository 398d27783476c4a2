package idle

import (
	"testing"
	"time"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/internal/launch/wire"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/demand"
)

const stabilization = 10 * time.Second

var (
	lastRequest = time.Unix(1_000_000, 0)
	demandEnded = lastRequest.Add(wire.Linger)
)

// resting is a service with one backend, whose gateways and KEDA agree that the demand has ended.
func resting() *demand.Scaled {
	s := &demand.Scaled{
		Service: &v1alpha1.LLMService{},
		Backend: &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: new(int32(1))}},
		Scaler:  &kedav1.ScaledObject{},
		Demand:  wire.Demand{IdleSince: demandEnded},
		Known:   true,
	}
	s.Service.Spec.Scaling.ScaleDownStabilization.Duration = stabilization
	status := &s.Scaler.Status
	status.LastActiveTime = &metav1.Time{Time: lastRequest.Add(time.Second)}
	status.Conditions = *kedav1.GetInitializedConditions()
	status.Conditions.SetReadyCondition(metav1.ConditionTrue, "Ready", "")
	status.Conditions.SetActiveCondition(metav1.ConditionFalse, "ScalerCooldown", "")
	return s
}

func TestTheStabilizationCountsFromTheLastRequestWhateverTheGatewaysClockSays(t *testing.T) {
	for _, skew := range []time.Duration{0, -time.Hour, time.Hour} {
		announced := wire.Demand{IdleSince: demandEnded.Add(skew)}
		due := lull{}.follow(announced, demandEnded).due(resting())
		NewWithT(t).Expect(due).To(Equal(lastRequest.Add(stabilization)), "with a clock that is off by %s", skew)
	}
}

func TestOnlyANewLullStartsTheWaitAgain(t *testing.T) {
	g, s := NewWithT(t), resting()
	first := lull{}.follow(s.Demand, demandEnded)
	later := demandEnded.Add(3 * time.Second)
	g.Expect(first.follow(s.Demand, later).due(s)).To(Equal(first.due(s)))
	g.Expect(first.follow(wire.Demand{IdleSince: later}, later).due(s)).To(Equal(first.due(s).Add(3 * time.Second)))
}

func TestAnyDoubtLeavesTheStepToKEDA(t *testing.T) {
	releases := func(s *demand.Scaled) bool {
		return mayRelease(s) && lull{}.follow(s.Demand, demandEnded).confirmedByKEDA(s)
	}
	g := NewWithT(t)
	g.Expect(releases(resting())).To(BeTrue())
	for doubt, change := range map[string]func(*demand.Scaled){
		"a request has come":          func(s *demand.Scaled) { s.Demand = wire.Demand{Replicas: 1} },
		"a gateway has not announced": func(s *demand.Scaled) { s.Known = false },
		"the service has a minimum":   func(s *demand.Scaled) { s.Service.Spec.Scaling.Min = 1 },
		"it is at zero already":       func(s *demand.Scaled) { *s.Backend.Spec.Replicas = 0 },
		"KEDA never saw it active":    func(s *demand.Scaled) { s.Scaler.Status.LastActiveTime = nil },
		"KEDA saw unannounced demand": func(s *demand.Scaled) {
			s.Scaler.Status.LastActiveTime.Time = demandEnded.Add(time.Second)
		},
		"KEDA sees demand now": func(s *demand.Scaled) {
			s.Scaler.Status.Conditions.SetActiveCondition(metav1.ConditionTrue, "ScalerActive", "")
		},
		"KEDA fails": func(s *demand.Scaled) {
			s.Scaler.Status.Conditions.SetReadyCondition(metav1.ConditionFalse, "TriggerError", "")
		},
		"a person has paused scaling in": func(s *demand.Scaled) {
			s.Scaler.Annotations = map[string]string{kedav1.PausedScaleInAnnotation: "true"}
		},
	} {
		s := resting()
		change(s)
		g.Expect(releases(s)).To(BeFalse(), doubt)
	}
}
