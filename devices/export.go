package devices

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v2"
)

const kustomizationFile = "kustomization.yaml"

// toChange heads each exported file with the fields that hold only for the original's product or vendor.
var toChange = map[string]string{
	profileFile: "# For another product, change name, title, match and simulation.\n" +
		"# For another vendor, also change or remove tool, identity, pluginPods, dra, host and nodeLabels.",
	runtimeFile:  "# For another vendor, change metadata.name, vendor, container and accelerator.",
	hardwareFile: "# For another vendor, change metadata.name, the accelerator's identifier and scheduling.",
	serviceFile:  "# For another product, change metadata.name, and runtime.name to the name in runtime.yaml.",
}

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
	files, err := exportedFiles(p)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, text := range files {
		if advice, isKnown := toChange[name]; isKnown {
			text = fmt.Appendf(nil, "# A copy of the profile %s. Assay has not run it on hardware.\n%s\n%s",
				p.Name, advice, text)
		}
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// exportedFiles returns a built-in profile's own files, with their comments, unless it extends another.
func exportedFiles(p *Profile) (map[string][]byte, error) {
	files, err := p.Files()
	if err != nil {
		return nil, err
	}
	source := builtInFolder(p.Name)
	inherited, err := source.base()
	if err != nil {
		return nil, err
	}
	if inherited == nil {
		for name := range files {
			files[name], err = fs.ReadFile(source.files, name)
			if err != nil {
				return nil, err
			}
		}
	}
	// A vendor's name never selects a user's folder.
	files[profileFile] = bytes.Replace(files[profileFile], []byte("\ndefault: true\n"), []byte("\n"), 1)
	return files, nil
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
