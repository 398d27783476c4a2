package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/observe"
	"github.com/assay-project/assay/conformance/internal/tenancy"
)

// finish completes the report from what was observed, and leaves the cluster as the run found it.
func (st *stage) finish(ctx context.Context, r *harness.Run, observer *observe.Observer) error {
	var errs []error
	collecting, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if observer != nil {
		st.say("collecting the last evidence")
		errs = append(errs, observer.Finish(collecting))
	}
	r.Report.Baseline = observe.Baseline(collecting, r, observer, st.installed)
	if st.leave != nil {
		st.leave()
	}
	switch {
	case st.Keep && r.Namespace != nil && st.lab == nil:
		st.say("keeping the namespace " + r.Namespace.Name + "; `assay clean` removes it")
	case st.Keep:
	case st.lab != nil:
		st.lab.Stop()
	case r.Namespace != nil:
		st.say("removing the namespace " + r.Namespace.Name)
		cleaning, cancel := context.WithTimeout(ctx, 10*time.Minute)
		defer cancel()
		if err := cmp.Or(tenancy.Remove(cleaning, st.cluster, r.Namespace), tenancy.RemoveShared(cleaning, st.cluster, st.say)); err != nil {
			errs = append(errs, fmt.Errorf("clean up: %w; run `assay clean`", err))
		}
	}
	return errors.Join(append(errs, r.Lost())...)
}
