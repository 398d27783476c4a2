package controller

import (
	"cmp"
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/status"
)

const (
	// annotationFills is the UID of the claim that a Job fills. Its success says nothing of a claim made later.
	annotationFills = "serving.noctaya.io/fills"
	// prewarmRetryAfter is how long a failed Job is kept, with its logs, before a new one tries again.
	prewarmRetryAfter = 5 * time.Minute
)

// syncPrewarm runs the Job and sets p.seen.Prewarming. A finished Job is the record that the weights are cached, so it
// outlives any change that leaves the weights and the claim as they are. An unfinished one is replaced by any change.
func (p *pass) syncPrewarm(ctx context.Context, want *batchv1.Job, claim *corev1.PersistentVolumeClaim) error {
	p.seen.Prewarming = want != nil
	if claim != nil && claim.DeletionTimestamp != nil {
		want = nil // even a finished pod would keep the claim from going
	}
	if want != nil {
		if claim != nil {
			want.Annotations = map[string]string{annotationFills: string(claim.UID)}
		}
		if err := stamp(want); err != nil {
			return err
		}
	}

	var jobs batchv1.JobList
	if err := p.listChildren(ctx, &jobs); err != nil {
		return err
	}
	if err := prune(ctx, p.parent, jobs.Items, func(job *batchv1.Job) bool { return outdated(job, want) }); err != nil ||
		want == nil {
		return err
	}
	job, err := ensure(ctx, p.parent, want)
	if err != nil {
		return err
	}
	p.seen.PrewarmPods = slices.DeleteFunc(p.seen.PrewarmPods, func(pod corev1.Pod) bool {
		return !metav1.IsControlledBy(&pod, job)
	})
	if job.Labels[label.ManagedBy] != label.Operator { // the cache would never show it again
		job.Labels = labels.Merge(job.Labels, want.Labels)
		return p.client.Update(ctx, job)
	}
	if outdated(job, want) {
		return nil // its deletion brings the next pass
	}
	p.seen.Prewarming = ending(job, batchv1.JobComplete) == nil
	if failed := ending(job, batchv1.JobFailed); failed != nil {
		p.note(status.Because(v1alpha1.ReasonPrewarmFailed,
			"Job %s failed%s. It runs again in %v, or when you delete it or change the spec",
			job.Name, cmp.Or(lastExit(p.seen.PrewarmPods), ": "+failed.Message), prewarmRetryAfter))
	}
	return nil
}

func outdated(job, want *batchv1.Job) bool {
	if want == nil || job.Name != want.Name || job.Annotations[annotationFills] != want.Annotations[annotationFills] {
		return true
	}
	if ending(job, batchv1.JobComplete) != nil {
		return false
	}
	failed := ending(job, batchv1.JobFailed)
	return job.Annotations[annotationRendered] != want.Annotations[annotationRendered] ||
		(failed != nil && time.Since(failed.LastTransitionTime.Time) > prewarmRetryAfter)
}

func ending(job *batchv1.Job, kind batchv1.JobConditionType) *batchv1.JobCondition {
	for _, c := range job.Status.Conditions {
		if c.Type == kind && c.Status == corev1.ConditionTrue {
			return &c
		}
	}
	return nil
}

func lastExit(pods []corev1.Pod) string {
	var last *corev1.ContainerStateTerminated
	for _, pod := range pods {
		for _, c := range pod.Status.ContainerStatuses {
			if exit := c.State.Terminated; exit != nil && (last == nil || last.FinishedAt.Before(&exit.FinishedAt)) {
				last = exit
			}
		}
	}
	return status.Exit(last)
}
