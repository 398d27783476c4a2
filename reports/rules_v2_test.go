package reports_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

type (
	observations = reports.Observations
	reading      = reports.DeviceReading
)

// serving changes each reading that was taken while the engine generated.
func serving(engine string, change func(*reading)) func(*observations) {
	return func(o *observations) {
		for i, r := range o.DeviceReadings {
			if r.Engine == engine && r.Moment == reports.MomentServing {
				change(&o.DeviceReadings[i])
			}
		}
	}
}

func without(moment reports.Moment, devices ...string) func(*observations) {
	return func(o *observations) {
		o.DeviceReadings = slices.DeleteFunc(o.DeviceReadings, func(r reading) bool {
			return r.Moment == moment && slices.Contains(devices, r.Device)
		})
	}
}

func with(readings ...reading) func(*observations) {
	return func(o *observations) { o.DeviceReadings = append(o.DeviceReadings, readings...) }
}

func both(first, second func(*observations)) func(*observations) {
	return func(o *observations) {
		first(o)
		second(o)
	}
}

func memory(mib int) func(*reading)       { return func(r *reading) { r.MemoryUsedMiB = &mib } }
func load(percent float64) func(*reading) { return func(r *reading) { r.LoadPercent = &percent } }

// lastReplicaBy changes the method of qwen-1.
func lastReplicaBy(method reports.Method, openFiles ...string) func(*observations) {
	return func(o *observations) { o.DeviceUses[2].Method, o.DeviceUses[2].OpenFiles = method, openFiles }
}

// proofCase expects no hardware if want is empty.
type proofCase struct {
	change func(*observations)
	want   reports.Method
}

func wantProofs(t *testing.T, base func() *reports.Report, cases map[string]proofCase) {
	t.Helper()
	for name, c := range cases {
		r := base()
		c.change(&r.Observations)
		claim := reports.ComputeClaim(r)
		if claim.DeviceProof != c.want || claim.Hardware != (c.want != "") {
			t.Errorf("%s: got hardware %t by %q, want %q", name, claim.Hardware, claim.DeviceProof, c.want)
		}
		if claim.Level != r.RequestedLevel.Claim() || !claim.Hardware && (claim.EndToEnd || claim.MultiDevice) {
			t.Errorf("%s: got %q", name, describe(claim))
		}
	}
}

func inVersion2(base func() *reports.Report) func() *reports.Report {
	return func() *reports.Report {
		r := base()
		r.SchemaVersion = 2
		return r
	}
}

func wantProofsInEachVersion(t *testing.T, base func() *reports.Report, cases map[string]proofCase) {
	t.Helper()
	t.Run("version 2", func(t *testing.T) { wantProofs(t, inVersion2(base), cases) })
	t.Run("version 3", func(t *testing.T) { wantProofs(t, base, cases) })
}

func withoutUseOf(id reports.CheckID) func(*observations) {
	return func(o *observations) {
		o.DeviceUses = slices.DeleteFunc(o.DeviceUses, func(use reports.DeviceUse) bool { return use.Check == id })
	}
}

func TestDeviceProofOnACluster(t *testing.T) {
	const counters = reports.MethodCounters
	secondDevice := func(mib int, percent float64) func(*observations) {
		return both(with(sample.Reading(47, reports.MomentServing, "qwen-1", "5", mib, percent)),
			func(o *observations) { o.DeviceUses[2].Devices = []string{"3", "5"} })
	}
	wantProofs(t, inVersion2(sample.Hardware), map[string]proofCase{
		"open files":            {lastReplicaBy(reports.MethodOpenFiles, "/dev/davinci3"), reports.MethodOpenFiles},
		"no use of the backend": {withoutUseOf(reports.CheckIntegratedOnDevice), counters},
	})
	wantProofsInEachVersion(t, sample.Hardware, map[string]proofCase{
		"every engine worked":          {func(*observations) {}, counters},
		"an idle device":               {both(serving("engine", memory(3400)), serving("engine", load(0))), ""},
		"too small a rise":             {serving("engine", memory(3400+255)), ""},
		"the least rise":               {serving("engine", memory(3400+256)), counters},
		"no load":                      {serving("engine", load(0)), ""},
		"no load on a replica":         {serving("qwen-1", load(0)), ""},
		"no number for load":           {serving("engine", func(r *reading) { r.LoadPercent = nil }), ""},
		"no number for memory":         {serving("engine", func(r *reading) { r.MemoryUsedMiB = nil }), ""},
		"two devices at work":          {secondDevice(59000, 50), counters},
		"one of two devices idle":      {secondDevice(2900, 0), ""},
		"a use with no device":         {func(o *observations) { o.DeviceUses[0].Devices = nil }, ""},
		"a replica with no use":        {func(o *observations) { o.DeviceUses = slices.Delete(o.DeviceUses, 2, 3) }, ""},
		"no use at the runtime level":  {func(o *observations) { o.DeviceUses = o.DeviceUses[1:] }, ""},
		"another engine's readings":    {serving("qwen-0", func(r *reading) { r.Engine = "other" }), ""},
		"another node's readings":      {serving("qwen-0", func(r *reading) { r.Node = "node-b" }), ""},
		"another device's readings":    {serving("qwen-0", func(r *reading) { r.Device = "3" }), ""},
		"no idle reading at all":       {without(reports.MomentIdle, "3", "4"), ""},
		"the sibling's idle reading":   {without(reports.MomentIdle, "3"), counters},
		"no rise over the sibling's":   {both(without(reports.MomentIdle, "3"), serving("qwen-1", memory(3500))), ""},
		"a later, higher idle reading": {with(sample.Reading(3, reports.MomentIdle, "", "3", 59000, 0)), ""},
		"no open file":                 {lastReplicaBy(reports.MethodOpenFiles), ""},
		"an open file with no name":    {lastReplicaBy(reports.MethodOpenFiles, " "), ""},
		"the method none":              {lastReplicaBy(reports.MethodNone, "/dev/davinci3"), ""},
		"an unknown method":            {lastReplicaBy("trust"), ""},
		"a replica shown as an endpoint is": {both(lastReplicaBy(reports.MethodLoad), with(
			sample.Reading(40, reports.MomentQuiet, "qwen-1", "3", 59000, 0),
			sample.Reading(48, reports.MomentServing, "qwen-1", "3", 59000, 50),
		)), ""},
		"a use and readings of no engine": {both(
			serving("engine", func(r *reading) { r.Engine = "" }),
			func(o *observations) { o.DeviceUses[0].Engine = "" },
		), ""},
		"a use that leaves out a replica's device": {func(o *observations) {
			other := reports.AssignedDevice{Node: "node-a", ID: "Ascend910-5", Physical: "5"}
			o.ServingAtOnce[1].Devices = append(o.ServingAtOnce[1].Devices, other)
			o.DeviceUses[2].Devices = []string{"3", "3"}
		}, ""},
		"two replicas on one device's counters": {both(
			serving("qwen-1", func(r *reading) { r.Device = "4" }),
			func(o *observations) { o.DeviceUses[2].Devices = []string{"4"} },
		), ""},
	})
}

// atEndpoint adds readings like the sample's first, with these loads. Memory may be nil.
func atEndpoint(moment reports.Moment, mib *int, loads ...float64) func(*observations) {
	return func(o *observations) {
		for _, percent := range loads {
			added := o.DeviceReadings[0]
			added.Moment, added.MemoryUsedMiB, added.LoadPercent = moment, mib, &percent
			o.DeviceReadings = append(o.DeviceReadings, added)
		}
	}
}

func TestDeviceProofAtAnEndpoint(t *testing.T) {
	engine := sample.Endpoint().Observations.DeviceUses[0].Engine
	wantProofsInEachVersion(t, sample.Endpoint, map[string]proofCase{
		"load follows the requests":       {func(*observations) {}, reports.MethodLoad},
		"no quiet reading":                {without(reports.MomentQuiet, "1"), ""},
		"load while quiet":                {atEndpoint(reports.MomentQuiet, new(20000), 30), ""},
		"load while quiet, memory unread": {atEndpoint(reports.MomentQuiet, nil, 30), ""},
		"load in half of the readings":    {atEndpoint(reports.MomentServing, new(20000), 0), ""},
		"load in half, memory unread":     {atEndpoint(reports.MomentServing, nil, 0), ""},
		"too little memory":               {serving(engine, memory(255)), ""},
		"two readings only": {
			func(o *observations) { o.DeviceReadings = slices.Delete(o.DeviceReadings, 2, 3) }, "",
		},
	})
}

func TestNotApplicableKeepsTheLevel(t *testing.T) {
	for id, want := range map[reports.CheckID]string{
		reports.CheckRuntimeOnDevice:     "scale-to-zero-verified multiReplica",
		reports.CheckIntegratedOnDevice:  "scale-to-zero-verified multiReplica",
		reports.CheckIntegratedIsolation: "scale-to-zero-verified hardware endToEnd multiReplica multiDevice",
	} {
		r := sample.Hardware()
		set(id, reports.StatusNotApplicable)(r)
		if got := describe(reports.ComputeClaim(r)); got != want || !r.Passed() {
			t.Errorf("%s: got %q, want %q and a pass", id, got, want)
		}
	}
}

// randomReadings returns the cluster sample with random counters in random order.
func randomReadings(random *rand.Rand) *reports.Report {
	r := sample.Hardware()
	readings := slices.Concat(r.Observations.DeviceReadings, r.Observations.DeviceReadings)
	for i := range readings {
		if random.IntN(3) == 0 {
			memory([]int{0, 3400, 3600, 60000}[random.IntN(4)])(&readings[i])
			load(float64(50 * random.IntN(2)))(&readings[i])
		}
	}
	random.Shuffle(len(readings), reflect.Swapper(readings))
	r.Observations.DeviceReadings = readings
	return r
}

func TestTheOrderOfReadingsNeverMatters(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		r := randomReadings(random)
		before := reports.ComputeClaim(r)
		slices.Reverse(r.Observations.DeviceReadings)
		if after := reports.ComputeClaim(r); !reflect.DeepEqual(before, after) {
			t.Fatalf("%q became %q", describe(before), describe(after))
		}
	}
}

// Idle readings and the load method are left out here on purpose: see the next test.
func TestRemovingAnEnginesReadingsNeverRaisesAClaimByCounters(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	lost := 0
	for range 1000 {
		r := randomReadings(random)
		before := reports.ComputeClaim(r)
		r.Observations.DeviceReadings = slices.DeleteFunc(r.Observations.DeviceReadings, func(r reading) bool {
			return r.Moment != reports.MomentIdle && random.IntN(3) == 0
		})
		after := reports.ComputeClaim(r)
		if after.Hardware && !before.Hardware || after.Level != before.Level {
			t.Fatalf("%q became %q", describe(before), describe(after))
		}
		if before.Hardware && !after.Hardware {
			lost++
		}
	}
	if lost == 0 {
		t.Error("no removal cost the proof, so the cases show nothing")
	}
}

// Some readings are evidence against an engine, so a run has to record every reading that it takes.
func TestRemovingAReadingThatCountsAgainstAnEngineRaisesTheClaim(t *testing.T) {
	for name, c := range map[string]struct {
		report *reports.Report
		add    func(*observations)
	}{
		"a device's own high idle reading, for which a sibling's stands in": {sample.Hardware(), both(
			without(reports.MomentIdle, "3"), with(sample.Reading(2, reports.MomentIdle, "", "3", 59000, 0)),
		)},
		"load while an endpoint is quiet":  {sample.Endpoint(), atEndpoint(reports.MomentQuiet, new(20000), 30)},
		"no load while an endpoint serves": {sample.Endpoint(), atEndpoint(reports.MomentServing, new(20000), 0)},
	} {
		seen := &c.report.Observations
		c.add(seen)
		before := reports.ComputeClaim(c.report).Hardware
		seen.DeviceReadings = seen.DeviceReadings[:len(seen.DeviceReadings)-1]
		if after := reports.ComputeClaim(c.report).Hardware; before || !after {
			t.Errorf("%s: hardware is %t with the reading, and %t without", name, before, after)
		}
	}
}
