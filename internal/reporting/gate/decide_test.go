package gate

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

var now = sample.Started.Add(24 * time.Hour)

func fullPolicy(t *testing.T, key *reports.SigningKey) *Policy {
	policy, err := LoadPolicy("testdata/policy.yaml")
	sample.Must(t, err)
	policy.Keys = []string{key.PublicPath()}
	return policy
}

func checkFolders(policy *Policy, dirs, baselines []string) (*Decision, error) {
	var evidence Evidence
	for _, dir := range dirs {
		evidence.Reports = append(evidence.Reports, Source{Dir: dir})
	}
	for _, dir := range baselines {
		evidence.Baselines = append(evidence.Baselines, Source{Dir: dir})
	}
	return Check(policy, evidence, now)
}

// wantUnmet checks that exactly the named requirements, given by their first words, refuse the candidate.
func wantUnmet(t *testing.T, policy *Policy, dirs []string, want string) *Decision {
	t.Helper()
	decision, err := checkFolders(policy, dirs, nil)
	sample.Must(t, err)
	var got []string
	for _, row := range decision.Rows {
		if !row.Met {
			got = append(got, strings.Fields(row.Requirement)[0])
		}
		if row.Reason == "" {
			t.Errorf("%s has no reason", row.Requirement)
		}
	}
	if !slices.Equal(got, strings.Fields(want)) || decision.Allowed != (want == "") {
		t.Errorf("allowed is %t with %q unmet, want %q unmet: %+v", decision.Allowed, got, want, decision.Rows)
	}
	return decision
}

func TestEachRequirementRefusesOnItsOwn(t *testing.T) {
	key := sample.Key(t)
	type R = reports.Report
	const tag = "registry.example/assay/operator:v1"
	for name, c := range map[string]struct {
		change func(*R, *Policy)
		unmet  string
	}{
		"all met":        {func(*R, *Policy) {}, ""},
		"another device": {func(r *R, _ *Policy) { r.Device = "ascend-910b4" }, "signed"},
		"a second device": {func(_ *R, p *Policy) {
			p.Devices = append(p.Devices, Device{Name: "nvidia-a10", Level: "runtime"})
		}, "signed"},
		"names in capitals": {
			func(_ *R, p *Policy) { p.Devices[0].Name, p.Devices[0].Level = "Ascend-910B3", "Scale-To-Zero" }, "",
		},
		"a skipped check": {func(r *R, _ *Policy) { setStatus("scale.drain", "skipped")(r) }, "run level"},
		"interrupted":     {func(r *R, _ *Policy) { r.Run.Interrupted = true }, "run level"},
		"injected faults": {func(r *R, p *Policy) {
			r.Run.InjectedFaults, p.AllowSimulated = []string{"abort"}, true
		}, "run"},
		"a broken run": {func(r *R, _ *Policy) { r.Run.Error = "lost the cluster" }, "run"},
		"simulated":    {func(r *R, _ *Policy) { r.Observations.Simulated = true }, "not hardware multiDevice"},
		"simulated, allowed, but hardware required": {func(r *R, p *Policy) {
			r.Observations.Simulated, p.AllowSimulated = true, true
		}, "hardware multiDevice"},
		"no engine proof": {func(r *R, _ *Policy) { r.Observations.RealEngine = nil }, "hardware multiDevice"},
		"one replica":     {func(r *R, _ *Policy) { r.Observations.ServingAtOnce = nil }, "multiReplica multiDevice"},
		"a shared device": {
			func(r *R, _ *Policy) { r.Observations.ServingAtOnce[1].Devices[0].Physical = "4" }, "multiDevice",
		},
		"too old":           {func(_ *R, p *Policy) { p.MaxAge = "12h" }, "maxAge"},
		"from the future":   {func(r *R, _ *Policy) { r.Run.Ended = now.Add(time.Hour) }, "maxAge"},
		"another digest":    {func(_ *R, p *Policy) { p.Images = []string{tag + "@" + sample.Digest("d")} }, "image"},
		"platform digest":   {func(_ *R, p *Policy) { p.Images = []string{sample.Digest("b")} }, ""},
		"resolved, not run": {func(r *R, _ *Policy) { r.Images[0].Digest = "" }, "image"},
		"the tag that ran":  {func(_ *R, p *Policy) { p.Images = []string{tag} }, ""},
		"another tag":       {func(_ *R, p *Policy) { p.Images = []string{tag + "1"} }, "image"},
		"a tag that moved": {func(r *R, p *Policy) {
			p.Images, r.Images[0].Notes = []string{tag}, []reports.ImageNote{{Kind: reports.NoteTagMoved}}
		}, "image"},
		"a side-loaded tag": {func(r *R, p *Policy) { p.Images = []string{r.Images[1].Reference} }, "image"},
		"two builds in one role": {func(r *R, _ *Policy) {
			r.Images = append(r.Images, reports.Image{Role: "operator", Reference: tag + "1", Digest: sample.Digest("d")})
		}, "image"},
		"another repository in the role": {func(r *R, _ *Policy) {
			r.Images = append(r.Images, reports.Image{
				Role: "operator", Reference: "mirror.example/operator:v0", Digest: sample.Digest("d"),
			})
		}, "image"},
		"one build on two platforms": {func(r *R, _ *Policy) {
			r.Images = append(r.Images, reports.Image{
				Role: "operator", Reference: tag, Digest: sample.Digest("d"), IndexDigest: sample.Digest("a"),
			})
		}, ""},
		"a scaler that woke nothing": {func(r *R, p *Policy) {
			p.Devices[0].Level = "integrated"
			r.Record(reports.Check{ID: reports.CheckScaleCold, Status: reports.StatusNotRun})
		}, "run scalerMode"},
		"another operator": {func(r *R, _ *Policy) { onOperator("other")(r) }, "implementation"},
		"another scaler":   {func(r *R, _ *Policy) { r.Run.ScalerMode = "metrics-api" }, "scalerMode"},
		"untested integration": {
			func(_ *R, p *Policy) { p.Devices[0].Integrations = []string{"scheduler/volcano"} }, "integration",
		},
		"an absent check": {func(_ *R, p *Policy) { p.Devices[0].Checks = []string{"extended.soak"} }, "check"},
		"another driver":  {func(r *R, _ *Policy) { r.Baseline[0].Value = "24.1" }, "stack"},
		"an unknown item": {func(_ *R, p *Policy) { p.Devices[0].Stack["driver/firmware"] = "" }, "stack"},
		"an absent item":  {func(r *R, _ *Policy) { r.Baseline = nil }, "stack"},
	} {
		t.Run(name, func(t *testing.T) {
			r, policy := sample.Hardware(), fullPolicy(t, key)
			c.change(r, policy)
			wantUnmet(t, policy, []string{sample.Folder(t, r, key)}, c.unmet)
		})
	}
}

func TestSimulatedReportsNeedPermissionAndStayMarked(t *testing.T) {
	key := sample.Key(t)
	dirs := []string{sample.Folder(t, sample.Simulated(), key)}
	policy := &Policy{
		Keys: []string{string(key.Public().PEM())}, Devices: []Device{{Name: "ascend-910b3", Level: "integrated"}},
	}
	wantUnmet(t, policy, dirs, "not hardware")
	policy.AllowSimulated = true
	var out strings.Builder
	sample.Must(t, wantUnmet(t, policy, dirs, "").WriteText(&out))
	if !strings.HasPrefix(out.String(), "SIMULATED") {
		t.Errorf("the output starts with %.40q", out.String())
	}
}

func TestPartialReportsNeverAddUp(t *testing.T) {
	key := sample.Key(t)
	oldDriver, otherImage := sample.Hardware(), sample.Hardware()
	oldDriver.Baseline[0].Value, otherImage.Images[1].Digest = "23.0", sample.Digest("d")
	otherImage.Run.Ended = otherImage.Run.Ended.Add(time.Minute)
	dirs := []string{sample.Folder(t, oldDriver, key), sample.Folder(t, otherImage, key)}
	wantUnmet(t, fullPolicy(t, key), dirs, "image")
	wantUnmet(t, fullPolicy(t, key), append(dirs, sample.Folder(t, sample.Hardware(), key)), "")
}

func TestAFolderThatIsNotAuthenticRefusesTheCandidate(t *testing.T) {
	key := sample.Key(t)
	good, changed := sample.Folder(t, sample.Hardware(), key), sample.Folder(t, sample.Hardware(), key)
	sample.Write(t, filepath.Join(changed, sample.Log), "nothing went wrong")
	wantUnmet(t, fullPolicy(t, key), []string{good, changed}, "authentic")
	wantUnmet(t, fullPolicy(t, sample.Key(t)), []string{good}, "authentic signed")
	wantUnmet(t, fullPolicy(t, key), nil, "signed")
}
