package release

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/operator/chart"
)

// setting is a value for a dotted key that a YAML file already has.
type setting struct{ key, value string }

// writeChart packs the chart as `helm package` would, with the release's version and images.
func (r Release) writeChart(dir string, references map[build.Command]string) error {
	version := strings.TrimPrefix(r.Version, "v")
	var entries []entry
	err := fs.WalkDir(chart.FS, chart.Dir, func(name string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		content, err := chart.FS.ReadFile(name)
		if err != nil {
			return err
		}
		switch name {
		case path.Join(chart.Dir, "Chart.yaml"):
			content, err = edit(content, "", setting{"version", version}, setting{"appVersion", r.Version})
		case path.Join(chart.Dir, "values.yaml"):
			content, err = edit(content, "Both images are whole references. The defaults are this release's, by digest.",
				setting{"operator.image", references[build.Operator]}, setting{"gateway.image", references[build.Gateway]})
		}
		entries = append(entries, entry{name, 0o644, content})
		return err
	})
	if err != nil {
		return fmt.Errorf("pack the chart: %w", err)
	}
	return writeTarGz(filepath.Join(dir, chart.Dir+"-"+version+".tgz"), entries)
}

// edit keeps a file's comments, but for the one at its top, which becomes heading.
func edit(content []byte, heading string, settings ...setting) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil {
		return nil, err
	}
	root := document.Content[0]
	for _, s := range settings {
		node := root
		for key := range strings.SplitSeq(s.key, ".") {
			i := slices.IndexFunc(node.Content, func(n *yaml.Node) bool { return n.Value == key })
			if i < 0 || i%2 == 1 { // keys and values alternate
				return nil, fmt.Errorf("expected the key %s", s.key)
			}
			node = node.Content[i+1]
		}
		node.SetString(s.value)
	}
	root.Content[0].HeadComment = heading
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&document), encoder.Close())
	return out.Bytes(), err
}
