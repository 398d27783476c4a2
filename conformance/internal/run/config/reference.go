package config

import (
	"fmt"
	"os"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/accuracy"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/conformance/internal/suites/extended"
	"github.com/assay-project/assay/devices"
)

// loadReference reads the file of the option, or else the one that a user's profile names.
func (c *Config) loadReference() (err error) {
	path := c.Reference
	if level := extended.Accuracy.Level; path != "" && !c.Level.Includes(level) {
		return fmt.Errorf("the level %s runs no engine to compare with the reference; add -level=%s", c.Level, level)
	}
	if path == "" {
		path = referenceOfProfile(c.Device)
	}
	if path != "" {
		c.Trusted, err = accuracy.Load(path)
	}
	return err
}

// referenceOfProfile is empty for a built-in profile, and for a folder with mistakes, which the target reports.
func referenceOfProfile(device string) string {
	if _, err := os.Stat(device); err != nil {
		return ""
	}
	profile, err := devices.Select(device, nil)
	if err != nil {
		return ""
	}
	return profile.ReferencePath
}

// asksFor reports whether the options ask for a check, whatever its level. A reference asks for its own check.
func (c Config) asksFor(check harness.Check) bool {
	if check.ID == extended.Accuracy.ID && c.Trusted != nil {
		return true
	}
	return c.Extended || suites.KindOf(check.ID) != suites.Extended
}
