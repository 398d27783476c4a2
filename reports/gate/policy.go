// Package gate decides whether a release candidate may ship, from a policy and signed reports.
//
// Each device of the policy needs one report that meets all of its requirements. Reports are never added up.
package gate

import (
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
	Keys           []string `json:"keys" yaml:"keys" jsonschema:"Trusted public keys: a path from the policy's folder, env://NAME, or PEM text."`
	MaxAge         string   `json:"maxAge,omitempty" yaml:"maxAge" jsonschema:"The longest time since a run ended, such as 30d or 12h."`
	AllowSimulated bool     `json:"allowSimulated,omitempty" yaml:"allowSimulated" jsonschema:"Accept simulated runs, which are no hardware evidence."`
	Images         []string `json:"images,omitempty" yaml:"images" jsonschema:"The candidate: digests or references of images that must have run on every device."`
	Devices        []Device `json:"devices" yaml:"devices" jsonschema:"Each entry needs one report that meets all of it."`
}

// Device is what one report must show.
type Device struct {
	Name           string            `json:"name" yaml:"name" jsonschema:"The name of the device profile."`
	Level          string            `json:"level" yaml:"level" jsonschema:"The least level that the run must have earned."`
	Hardware       bool              `json:"hardware,omitempty" yaml:"hardware"`
	MultiReplica   bool              `json:"multiReplica,omitempty" yaml:"multiReplica"`
	MultiDevice    bool              `json:"multiDevice,omitempty" yaml:"multiDevice"`
	Images         []string          `json:"images,omitempty" yaml:"images" jsonschema:"Further images that must have run on this device."`
	Implementation string            `json:"implementation,omitempty" yaml:"implementation"`
	ScalerMode     string            `json:"scalerMode,omitempty" yaml:"scalerMode"`
	Integrations   []string          `json:"integrations,omitempty" yaml:"integrations" jsonschema:"Integrations that the run must have used, as kind/name."`
	Checks         []string          `json:"checks,omitempty" yaml:"checks" jsonschema:"Further checks that must have passed, such as extended ones."`
	Stack          map[string]string `json:"stack,omitempty" yaml:"stack" jsonschema:"The exact values of baseline items, by group/name."`
}

// requirementsFor turns the policy for one device into tests of a report. It is where a policy is validated.
func (p *Policy) requirementsFor(d Device, now time.Time) ([]requirement, error) {
	if strings.TrimSpace(d.Name) == "" {
		return nil, errors.New("an entry of devices has no name")
	}
	level, err := reports.ParseLevel(d.Level)
	if err != nil {
		return nil, fmt.Errorf("device %q needs a level: %w", d.Name, err)
	}
	all := []requirement{soundRun(), reaches(level)}
	if !p.AllowSimulated {
		all = append(all, notSimulated())
	}
	all = append(all, claimFlags(d)...)
	if p.MaxAge != "" {
		age, err := parseAge(p.MaxAge)
		if err != nil {
			return nil, err
		}
		all = append(all, recent(age, p.MaxAge, now))
	}
	for _, image := range slices.Concat(p.Images, d.Images) {
		wanted, err := parseCandidate(image)
		if err != nil {
			return nil, err
		}
		all = append(all, requirement{"image " + image, wanted.ranIn})
	}
	return append(all, stack(d)...), nil
}

// validate refuses a policy that is malformed, or that requires nothing.
func (p *Policy) validate() error {
	if len(p.Devices) == 0 {
		return errors.New("it requires nothing: list at least one entry, with a name and a level, under devices")
	}
	if len(p.Keys) == 0 {
		return errors.New("it trusts no key: list at least one public key under keys")
	}
	for _, device := range p.Devices {
		if _, err := p.requirementsFor(device, time.Time{}); err != nil {
			return err
		}
	}
	return nil
}

func parseAge(s string) (time.Duration, error) {
	compact := strings.ToLower(strings.ReplaceAll(s, " ", ""))
	age, err := time.ParseDuration(compact)
	if count, ok := strings.CutSuffix(compact, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 16)
		age = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || age <= 0 {
		return 0, fmt.Errorf("maxAge is %q, expected a positive time such as 30d or 12h", s)
	}
	return age, nil
}
