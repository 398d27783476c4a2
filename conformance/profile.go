package conformance

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// origin tells a built-in profile from a copy that kept its name, by which reports and policies know a device.
func origin(profile *devices.Profile) string {
	builtIn := devices.All()
	switch i := slices.IndexFunc(builtIn, func(p *devices.Profile) bool { return p.Name == profile.Name }); {
	case i < 0:
		return "custom"
	case digestOf(builtIn[i]) == digestOf(profile):
		return "built-in"
	}
	return "edited copy of a built-in"
}

// digestOf changes with any value in a profile's folder, but not with its comments or layout.
func digestOf(profile *devices.Profile) string {
	content := *profile
	content.Default = false
	text, _ := json.Marshal([]any{content, content.Runtime, content.Service, content.HardwareProfile}) // they were read from JSON
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}

func (st *stage) applyOptions() {
	scaling := &st.declared.Service.Spec.Scaling
	scaling.ScalerMode, scaling.Max = cmp.Or(st.scalerMode, scaling.ScalerMode), cmp.Or(int32(st.MaxReplicas), scaling.Max)
	if st.scalerMode == v1alpha1.ScalerExternalPush {
		scaling.ScalerMode = "" // the default, which an implementation without the field has too
	}
	engine := &st.declared.Runtime.Spec.Container
	engine.Image = mirrored(st.ImageMirror, engine.Image)
	// In the lab the mirror is this host's to use, and a simulated engine downloads nothing.
	if kind, fromHub := hub.KindOf(st.declared.Service.Spec.Model.Source.URI); fromHub && st.HubEndpoint != "" && !st.simulated {
		harness.SetHub(engine, kind, st.HubEndpoint)
	}
}

func (st *stage) refuseWhatCannotWork() error {
	m := harness.MainManifests(st.declared)
	scaling, uri := m.Scaling(), m.Service.Spec.Model.Source.URI
	queue := cmp.Or(m.Service.Spec.Endpoint.MaxQueue, 100)
	switch {
	case st.Inject != "" && st.needsCluster() && !st.simulated:
		return errors.New("faults are for simulated runs; add -simulate, or leave out -inject")
	case !st.needsCluster() || !st.level.Includes(reports.LevelRuntime):
		return nil
	case m.Resource() == "":
		return fmt.Errorf("the profile %s asks for devices through DRA, and the suite can count only a device plugin's; use accelerator.resourceName", st.declared.Name)
	case strings.HasPrefix(uri, "pvc://") || strings.HasPrefix(uri, "oci://"):
		return fmt.Errorf("the runtime level runs the engine without the operator, so it cannot load %s; use an hf:// or modelscope:// model", uri)
	case st.level == reports.LevelScaleToZero && scaling.Min > 0:
		return fmt.Errorf("the profile's scaling.min is %d, so it cannot scale to zero; set it to 0", scaling.Min)
	case st.level == reports.LevelScaleToZero && scaling.Max*scaling.Target > queue:
		return fmt.Errorf("%d replicas need %d requests at once, beyond the profile's endpoint.maxQueue of %d; lower -max-replicas or scaling.target",
			scaling.Max, scaling.Max*scaling.Target, queue)
	}
	return nil
}
