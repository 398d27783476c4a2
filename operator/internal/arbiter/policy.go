package arbiter

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Policy is the administrator's part of sharing.
type Policy struct {
	// groups gives a namespace the name of its group. One that is not listed is a group of its own.
	groups map[string]string
	// These are for services that set none of their own.
	timeSlice time.Duration
	holdTime  *time.Duration
}

// NewPolicy takes the values of --share-devices, each a comma-separated list of namespaces, of --time-slice and of
// --hold-time, which is nil unless it was given.
func NewPolicy(groups []string, timeSlice time.Duration, holdTime *time.Duration) (Policy, error) {
	if holdTime != nil && *holdTime < 0 {
		return Policy{}, fmt.Errorf("--hold-time is %s; use a duration such as 1m, or 0s for none", *holdTime)
	}
	if timeSlice < 0 {
		return Policy{}, fmt.Errorf("--time-slice is %s; use a duration such as 10m, or 0 for none", timeSlice)
	}
	policy := Policy{groups: map[string]string{}, timeSlice: timeSlice, holdTime: holdTime}
	for _, group := range groups {
		for namespace := range strings.SplitSeq(group, ",") {
			namespace = strings.TrimSpace(namespace)
			if len(validation.IsDNS1123Label(namespace)) > 0 {
				return Policy{}, fmt.Errorf("--share-devices takes names of namespaces; %q is not one", namespace)
			}
			if earlier, listed := policy.groups[namespace]; listed && earlier != group {
				return Policy{}, fmt.Errorf("--share-devices has the namespace %s in both %q and %q; keep it in one",
					namespace, earlier, group)
			}
			policy.groups[namespace] = group
		}
	}
	return policy, nil
}

func (p Policy) groupOf(namespace string) string {
	if group, listed := p.groups[namespace]; listed {
		return group
	}
	return namespace
}
