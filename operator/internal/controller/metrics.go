package controller

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

var (
	phaseMetric = prometheus.NewDesc("assay_llmservice_phase",
		"1 for the service's phase, with the reason if it is Degraded.",
		[]string{"service_namespace", "service_name", "phase", "reason"}, nil)
	replicasMetric = prometheus.NewDesc("assay_llmservice_ready_replicas",
		"Ready backends of the service.", []string{"service_namespace", "service_name"}, nil)
	autoscalingMetric = prometheus.NewDesc("assay_llmservice_autoscaling_ready",
		"1 if KEDA follows the service's demand, else 0.", []string{"service_namespace", "service_name"}, nil)
)

type collector struct{ mgr manager.Manager }

// Collector reports every service's status. Only the leader does, so that sums over replicas are right.
func Collector(mgr manager.Manager) prometheus.Collector { return collector{mgr} }

func (collector) Describe(out chan<- *prometheus.Desc) {
	out <- phaseMetric
	out <- replicasMetric
	out <- autoscalingMetric
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	select {
	case <-c.mgr.Elected():
	default:
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var services v1alpha1.LLMServiceList
	if err := c.mgr.GetClient().List(ctx, &services, client.UnsafeDisableDeepCopy); err != nil {
		out <- prometheus.NewInvalidMetric(phaseMetric, err)
		return
	}
	for _, svc := range services.Items {
		gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value,
				append([]string{svc.Namespace, svc.Name}, labels...)...)
		}
		var reason string
		if degraded := meta.FindStatusCondition(svc.Status.Conditions, v1alpha1.ConditionDegraded); degraded != nil &&
			svc.Status.Phase == v1alpha1.PhaseDegraded {
			reason = degraded.Reason
		}
		var autoscaling float64
		if meta.IsStatusConditionTrue(svc.Status.Conditions, v1alpha1.ConditionAutoscalingReady) {
			autoscaling = 1
		}
		gauge(phaseMetric, 1, string(svc.Status.Phase), reason)
		gauge(replicasMetric, float64(svc.Status.Replicas))
		gauge(autoscalingMetric, autoscaling)
	}
}
