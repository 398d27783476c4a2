package devices

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v2"
)

const kustomizationFile = "kustomization.yaml"

// Export writes a built-in profile, or a vendor's default one, into dir as a whole folder: it extends nothing,
// and `kubectl apply -k` takes it. dir must be empty or absent.
func Export(device, dir string) error {
	wanted := strings.ToLower(strings.TrimSpace(device))
	all := All()
	for _, p := range all {
		if p.Name == wanted || p.Vendor == wanted && p.Default {
			return export(p, dir)
		}
	}
	return fmt.Errorf("unknown built-in profile %q: use a vendor, or one of %s", device, names(all))
}

func export(p *Profile, dir string) error {
	present, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(present) > 0 {
		return fmt.Errorf("%s already holds %s: name a new or empty folder", dir, present[0].Name())
	}
	source := builtInFolder(p.Name)
	inherited, err := source.base()
	if err != nil {
		return err
	}
	if inherited == nil {
		return os.CopyFS(dir, source.files) // which keeps the comments
	}
	return writeWhole(p, dir)
}

// writeWhole writes out every value of a profile that extends another.
func writeWhole(p *Profile, dir string) error {
	files, err := p.Files()
	if err != nil {
		return err
	}
	files[profileFile] = append([]byte("# Not run on hardware.\n"), files[profileFile]...)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Files returns, by their names, the files of a whole folder that loads as this profile.
func (p *Profile) Files() (map[string][]byte, error) {
	all, err := p.documents()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	kustomization := "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n"
	for _, file := range []string{profileFile, runtimeFile, hardwareFile, serviceFile} {
		if all[file] == nil {
			continue
		}
		files[file], err = asYAML(all[file])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if file != profileFile {
			kustomization += "  - " + file + "\n"
		}
	}
	files[kustomizationFile] = []byte(kustomization)
	return files, nil
}

// asYAML converts a JSON document, and keeps the order of its fields.
func asYAML(document []byte) ([]byte, error) {
	var fields yaml.MapSlice
	if err := yaml.Unmarshal(document, &fields); err != nil {
		return nil, err
	}
	return yaml.Marshal(fields)
}
