package scaletozero

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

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

func TestCompileCachesAreNoWeightsAndCannotHideThem(t *testing.T) {
	type files = []devices.CachedFile
	weights := devices.CachedFile{Path: "/cache/hf/blobs/a", Size: 1 << 30, Modified: "1.0"}
	added := func(path string) files { return files{weights, {Path: path, Size: 1 << 30}} }
	for name, c := range map[string]struct {
		compileDir string
		after      files
		reused     bool
	}{
		"a large compiled graph":          {"/cache/compile/", added("/cache/compile/graph"), true},
		"no such variable":                {"", added("/cache/compile/graph"), false},
		"a folder with a similar name":    {"/cache/compile", added("/cache/compiled/a"), false},
		"the whole cache":                 {"/cache", added("/cache/copy"), false},
		"the root":                        {"/", added("/cache/copy"), false},
		"the other hub's folder":          {"/cache/ms", added("/cache/ms/copy"), false},
		"a folder within the other hub's": {"/cache/ms/models", added("/cache/ms/models/copy"), false},
	} {
		env := []corev1.EnvVar{
			{Name: "HF_HOME", Value: "/cache/hf"}, {Name: "MODELSCOPE_CACHE", Value: "/cache/ms"}, {
				Name: "VLLM_CACHE_ROOT", Value: c.compileDir,
			},
		}
		_, err := unchanged(files{weights}, withoutCompileCaches(c.after, files{weights}, env, []string{"VLLM_CACHE_ROOT"}))
		if (err == nil) != c.reused {
			t.Errorf("%s: %v, want reused=%t", name, err, c.reused)
		}
	}
}
