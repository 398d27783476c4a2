package launch

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func TestTheGracePeriodCoversTheDrainAndIsNeverShortened(t *testing.T) {
	for _, c := range []struct {
		timeout time.Duration
		given   *int64
		want    int64
	}{
		{time.Second, nil, 30},
		{2 * time.Minute, nil, 130},
		{1500 * time.Millisecond, new(int64(5)), 12},
		{time.Minute, new(int64(600)), 600},
	} {
		pod := corev1.PodSpec{Containers: []corev1.Container{{Name: "serving"}}, TerminationGracePeriodSeconds: c.given}
		Drain{Timeout: c.timeout}.Apply(&pod, "image")
		if got := *pod.TerminationGracePeriodSeconds; got != c.want {
			t.Errorf("drain of %s: got %d s, want %d s", c.timeout, got, c.want)
		}
		if hook := pod.Containers[0].Lifecycle.PreStop.HTTPGet; hook.Port.IntVal != pod.Containers[1].Ports[0].ContainerPort {
			t.Errorf("the hook calls port %d, which is not the sidecar's", hook.Port.IntVal)
		}
	}
}

func TestNoRuleCoversEveryPod(t *testing.T) {
	for _, pods := range [][]string{nil, {}, {"b", "a"}} {
		for _, rule := range Rules("n", pods) {
			if slices.Contains(rule.Resources, "pods") && !slices.Equal(rule.ResourceNames, []string{"a", "b"}) {
				t.Errorf("pods %v gave the rule %+v", pods, rule)
			}
		}
	}
}

func TestTriggersAddressTheServices(t *testing.T) {
	s := Serve{Namespace: "ns", ClientService: "n", ScalerService: "n-scaler", Target: 3, ScalerTLSSecret: "tls"}
	if m := s.PushTrigger().Metadata; m["scalerAddress"] != "n-scaler.ns.svc:9090" || m["enableTLS"] != "true" {
		t.Errorf("push: %v", m)
	}
	if m := s.PollTrigger().Metadata; m["url"] != "http://n.ns.svc/noctaya/queue" || m["targetValue"] != "3" ||
		m["valueLocation"] != "demand" {
		t.Errorf("poll: %v", m)
	}
}
