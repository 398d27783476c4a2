package devices

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

//go:embed */*.yaml
var builtIn embed.FS

// The files of a device's folder.
const (
	profileFile  = "profile.yaml"
	runtimeFile  = "runtime.yaml"
	serviceFile  = "service.yaml"
	hardwareFile = "hardwareprofile.yaml"
)

// All returns the built-in profiles, by name. Each call returns new values, which the caller may change.
func All() []*Profile {
	folders, _ := builtIn.ReadDir(".")
	profiles := make([]*Profile, len(folders))
	for i, entry := range folders {
		files, _ := fs.Sub(builtIn, entry.Name())
		var err error
		if profiles[i], err = (folder{files, entry.Name()}).load(); err != nil {
			panic(err) // the folders are compiled in, and a test loads each
		}
	}
	return profiles
}

// Load reads a user's folder. The error names the file and the field of each mistake.
//
// Reports and policies know a device by its profile's name, so a copy may keep a built-in name only with its match.
func Load(dir string) (*Profile, error) {
	f := folder{os.DirFS(dir), dir}
	p, err := f.load()
	if err != nil {
		return nil, err
	}
	p.Default = false
	for _, original := range All() {
		if original.Name == p.Name && !original.Match.sameDevices(p.Match) {
			return nil, fmt.Errorf("%s: name: %q is a built-in profile with another match.product or other memory bounds; give yours a name of its own", f.path(profileFile), p.Name)
		}
	}
	return p, nil
}

type folder struct {
	files fs.FS
	name  string
}

func (f folder) path(file string) string { return filepath.Join(f.name, file) }

func (f folder) load() (*Profile, error) {
	p, err := decode[Profile](f, profileFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; a device's folder holds %s, %s and %s", err, profileFile, runtimeFile, serviceFile)
	}
	p = cmp.Or(p, new(Profile))
	hardwareErr := decodeInto(&p.HardwareProfile, f, hardwareFile)
	if errors.Is(hardwareErr, fs.ErrNotExist) {
		hardwareErr = nil
	}
	if err := errors.Join(err, decodeInto(&p.Runtime, f, runtimeFile), decodeInto(&p.Service, f, serviceFile), hardwareErr); err != nil {
		return nil, err
	}
	p.Runtime.Spec.Vendor = strings.ToLower(p.Runtime.Spec.Vendor)
	p.Name, p.Vendor = strings.ToLower(p.Name), p.Runtime.Spec.Vendor
	p.Tool.Parser = lower(p.Tool.Parser)
	for i, source := range p.Identity.Sources {
		p.Identity.Sources[i] = lower(source)
	}
	p.Title = cmp.Or(p.Title, p.Name)
	p.Service.Namespace = ""
	p.KnownAnswer.MaxTokens = cmp.Or(p.KnownAnswer.MaxTokens, 32)
	if len(p.CacheListing) == 0 {
		p.CacheListing = findWeights()
	}
	if err := validate(p, f); err != nil {
		return nil, err
	}
	return p, nil
}

func lower[T ~string](word T) T { return T(strings.ToLower(string(word))) }

func decodeInto[T any](target **T, f folder, file string) (err error) {
	*target, err = decode[T](f, file)
	return err
}
