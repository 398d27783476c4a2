package conformance_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay-project/assay/conformance"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

var flags = conformance.RegisterFlags(flag.CommandLine)

// ran keeps a -run filter that matches nothing from passing for the level that was asked for.
var ran bool

func TestMain(m *testing.M) {
	// Relative paths in options start at the module's root.
	if err := os.Chdir(".."); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	// With options this is the main job, and the package's other tests have no part in it.
	flag.Parse()
	if filter := flag.Lookup("test.run").Value; flags.Given() && filter.String() == "" {
		_ = filter.Set("^TestConformance$")
	}
	code := m.Run()
	if code == 0 && flags.Given() && !ran {
		fmt.Fprintln(os.Stderr, "-run left out TestConformance, so nothing was validated")
		code = 1
	}
	os.Exit(code)
}

// TestConformance is the main job. With no options, it renders every built-in profile and keeps no report.
func TestConformance(t *testing.T) {
	ran = true
	if flags.Given() {
		options, err := flags.Options()
		if err != nil {
			t.Fatal(err)
		}
		conformance.Test(t, options)
		return
	}
	keys := t.TempDir()
	if err := reports.GenerateKeyPair(keys, ""); err != nil {
		t.Fatal(err)
	}
	for _, profile := range devices.All() {
		t.Run(profile.Name, func(t *testing.T) {
			conformance.Test(t, conformance.Options{Device: profile.Name, Out: t.TempDir(), Key: filepath.Join(keys, "assay.key")})
		})
	}
}
