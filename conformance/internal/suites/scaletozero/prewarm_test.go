package scaletozero

import (
	"strings"
	"testing"

	"github.com/assay-project/assay/devices"
)

func TestOnlyUnchangedWeightsCountAsReuse(t *testing.T) {
	type files = []devices.CachedFile
	weights := devices.CachedFile{Path: "blobs/a", Size: 1 << 30, Modified: "1.0"}
	lock := devices.CachedFile{Path: "refs/main", Size: 40, Modified: "1.0"}
	touched := func(f devices.CachedFile) devices.CachedFile { f.Modified = "2.0"; return f }
	for name, c := range map[string]struct {
		before, after files
		want          string
	}{
		"untouched":              {files{weights, lock}, files{weights, lock}, ""},
		"an index was rewritten": {files{weights, lock}, files{weights, touched(lock)}, ""},
		"fetched again":          {files{weights}, files{touched(weights)}, "rewritten"},
		"removed":                {files{weights}, nil, "removed"},
		"fetched elsewhere":      {files{weights}, files{weights, {Path: "other/a", Size: 1 << 30}}, "added other/a"},
		"never fetched":          {files{lock}, files{lock}, "no weights"},
		"an empty cache":         {nil, nil, "no weights"},
	} {
		_, err := unchanged(c.before, c.after)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v, want %q", name, err, c.want)
		}
	}
}
