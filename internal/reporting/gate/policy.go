// Package gate decides whether a release candidate may ship, from a policy and signed reports.
//
// A policy is about one serving stack. Each of its devices needs one report that meets all of its requirements. Reports
// are never added up. A check that failed in any run of the candidate on that stack and device refuses it, unless the
// policy waives that run.
package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-project/assay/reports"
)

// Policy is the content of a policy file.
type Policy struct {
	Keys    []string `json:"keys" yaml:"keys" jsonschema:"Trusted public keys: a path from the policy's folder, env://NAME, a KMS URI, or PEM text."`
	MaxAge  string   `json:"maxAge,omitempty" yaml:"maxAge" jsonschema:"The longest time since a run ended, such as 30d or 12h."`
	Images  []string `json:"images,omitempty" yaml:"images" jsonschema:"The candidate: digests or references of images that must have run on every device."`
	Devices []Device `json:"devices" yaml:"devices" jsonschema:"Each entry needs one report that meets all of it."`

	// Without Stack, only runs on the LLMService API and at an endpoint count.
	Stack string `json:"stack,omitempty" yaml:"stack" jsonschema:"The name of the serving stack, such as keda-http."`
	// StackDigest is valid only beside Stack.
	StackDigest string `json:"stackDigest,omitempty" yaml:"stackDigest" jsonschema:"The digest of the stack's files."`

	Measurements []Bound `json:"measurements,omitempty" yaml:"measurements" jsonschema:"Bounds on the figures of every device."`

	// AllowSimulated also ends the default of requiring hardware.
	AllowSimulated bool `json:"allowSimulated,omitempty" yaml:"allowSimulated" jsonschema:"Accept simulated runs."`

	Waive []Waiver `json:"waive,omitempty" yaml:"waive" jsonschema:"Runs that count neither way."`
}

// Device is what one report must show.
type Device struct {
	Name           string            `json:"name" yaml:"name" jsonschema:"The name of the device profile."`
	Level          string            `json:"level" yaml:"level" jsonschema:"The least level that the run must have earned."`
	MultiReplica   bool              `json:"multiReplica,omitempty" yaml:"multiReplica"`
	MultiDevice    bool              `json:"multiDevice,omitempty" yaml:"multiDevice"`
	Images         []string          `json:"images,omitempty" yaml:"images" jsonschema:"Further images that must have run on this device."`
	Implementation string            `json:"implementation,omitempty" yaml:"implementation"`
	ScalerMode     string            `json:"scalerMode,omitempty" yaml:"scalerMode"`
	Integrations   []string          `json:"integrations,omitempty" yaml:"integrations" jsonschema:"Integrations that the run must have used, as kind/name."`
	Checks         []string          `json:"checks,omitempty" yaml:"checks" jsonschema:"Further checks that must have passed, such as extended ones."`
	Stack          map[string]string `json:"stack,omitempty" yaml:"stack" jsonschema:"Items of the stack by group/name: each an exact value, or a range of versions."`

	// Hardware is by default true from the runtime level up, unless the policy has AllowSimulated.
	Hardware *bool `json:"hardware,omitempty" yaml:"hardware" jsonschema:"Require load seen on a physical device."`
	// OnDevice is met only by a claim with a device proof, which no report of version 1 has.
	OnDevice bool `json:"onDevice,omitempty" yaml:"onDevice" jsonschema:"Require hardware shown on the device."`
	// DeviceProof is OnDevice by this method or a stronger one.
	DeviceProof string `json:"deviceProof,omitempty" yaml:"deviceProof" jsonschema:"The weakest method to accept: counters, load or open-files."`
	// DevicesPerReplica, if set, must equal the claim's.
	DevicesPerReplica *int `json:"devicesPerReplica,omitempty" yaml:"devicesPerReplica" jsonschema:"Exactly how many devices each engine worked on."`

	Measurements []Bound `json:"measurements,omitempty" yaml:"measurements" jsonschema:"Further bounds on the figures of this device."`
}

// requirements turns the policy into tests of a report: one list for each entry of Devices. It refuses a policy that
// is malformed, or that requires nothing.
func (p *Policy) requirements(now time.Time, against baselines) ([][]requirement, error) {
	if len(p.Devices) == 0 {
		return nil, errors.New("it requires nothing: list at least one entry, with a name and a level, under devices")
	}
	if len(p.Keys) == 0 {
		return nil, errors.New("it trusts no key: list at least one public key under keys")
	}
	var age []requirement
	if p.MaxAge != "" {
		limit, err := parseAge(p.MaxAge)
		if err != nil {
			return nil, err
		}
		age = append(age, recent(limit, p.MaxAge, now))
	}
	images, imagesErr := imagesRan(p.Images)
	bounds, boundsErr := boundsHold(p.Measurements, against)
	if err := cmp.Or(imagesErr, boundsErr); err != nil {
		return nil, err
	}
	var all [][]requirement
	for _, d := range p.Devices {
		claim, claimErr := p.claimOf(d)
		ownImages, imagesErr := imagesRan(d.Images)
		ownBounds, boundsErr := boundsHold(d.Measurements, against)
		if err := cmp.Or(claimErr, imagesErr, boundsErr); err != nil {
			return nil, err
		}
		own := slices.Concat(claim, age, images, ownImages, madeOf(d))
		if p.needsBaseline(d) {
			own = append(own, hasBaseline(against))
		}
		all = append(all, slices.Concat(own, bounds, ownBounds))
	}
	return all, nil
}

// claimOf returns the requirements on the run as a whole, and on its claim.
func (p *Policy) claimOf(d Device) ([]requirement, error) {
	if strings.TrimSpace(d.Name) == "" {
		return nil, errors.New("an entry of devices has no name")
	}
	level, err := reports.ParseLevel(d.Level)
	if err != nil {
		return nil, fmt.Errorf("device %q needs a level: %w", d.Name, err)
	}
	all := []requirement{runPassed(), reaches(level)}
	if p.Stack != "" {
		all = append(all, p.onStack())
	}
	if !p.AllowSimulated {
		all = append(all, notSimulated())
	}
	if p.needsHardware(d, level) {
		all = append(all, hardware())
	}
	all = append(all, claimFlags(d)...)
	if d.OnDevice {
		all = append(all, onDevice())
	}
	if d.DeviceProof != "" {
		strongEnough, err := provenBy(d.DeviceProof)
		if err != nil {
			return nil, fmt.Errorf("device %q: %w", d.Name, err)
		}
		all = append(all, strongEnough)
	}
	if count := d.DevicesPerReplica; count != nil {
		if *count < 1 {
			return nil, fmt.Errorf("device %q: devicesPerReplica is %d, expected 1 or more", d.Name, *count)
		}
		all = append(all, spans(*count))
	}
	return all, nil
}

// needsHardware is what the entry says. If it says nothing, any level at which an engine runs needs hardware.
func (p *Policy) needsHardware(d Device, level reports.Level) bool {
	if d.Hardware != nil {
		return *d.Hardware
	}
	return level.Includes(reports.LevelRuntime) && !p.AllowSimulated
}

func imagesRan(images []string) ([]requirement, error) {
	var all []requirement
	for _, image := range images {
		wanted, err := parseCandidate(image)
		if err != nil {
			return nil, err
		}
		all = append(all, requirement{"image " + image, wanted.ranIn})
	}
	return all, nil
}

func boundsHold(bounds []Bound, against baselines) ([]requirement, error) {
	var all []requirement
	for _, bound := range bounds {
		limits, err := bound.requirements(against)
		if err != nil {
			return nil, fmt.Errorf("the measurement %q: %w", bound.Name, err)
		}
		all = append(all, limits...)
	}
	return all, nil
}

func (p *Policy) needsBaseline(d Device) bool {
	relative := func(bound Bound) bool { return bound.MaxRegression != "" }
	return slices.ContainsFunc(slices.Concat(p.Measurements, d.Measurements), relative)
}

func (p *Policy) validate() error {
	if err := p.validateStack(); err != nil {
		return err
	}
	for _, waiver := range p.Waive {
		if err := waiver.validate(); err != nil {
			return err
		}
	}
	_, err := p.requirements(time.Time{}, nil)
	return err
}

func parseAge(s string) (time.Duration, error) {
	age, err := time.ParseDuration(compact(s))
	if count, ok := strings.CutSuffix(compact(s), "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		age = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || age <= 0 {
		return 0, fmt.Errorf("maxAge is %q, expected a positive time such as 30d or 12h", s)
	}
	return age, nil
}
