package devices

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	var profiles []*Profile
	for _, name := range builtInNames() {
		profiles = append(profiles, builtInProfile(name))
	}
	return profiles
}

// builtInProfile returns a new value each time.
func builtInProfile(name string) *Profile {
	p, err := builtInFolder(name).load()
	if err != nil {
		panic(err) // the folders are compiled in, and a test loads each
	}
	return p
}

func builtInNames() (names []string) {
	folders, _ := builtIn.ReadDir(".")
	for _, entry := range folders {
		names = append(names, entry.Name())
	}
	return names
}

func builtInFolder(name string) folder {
	files, _ := fs.Sub(builtIn, name)
	return folder{files: files, name: name}
}

// Load reads a user's folder. The error names the file and the field of each mistake.
//
// Reports and policies know a device by its profile's name, so a folder that has a built-in name must accept that
// profile's product. Its CheckInventory then passes only the devices that both accept.
func Load(dir string) (*Profile, error) {
	f := folder{files: os.DirFS(dir), name: dir}
	p, err := f.load()
	if err != nil {
		return nil, err
	}
	p.Default = false
	if slices.Contains(builtInNames(), p.Name) {
		if err := p.shareName(builtInProfile(p.Name)); err != nil {
			return nil, fmt.Errorf("%s: %w", f.path(profileFile), err)
		}
	}
	if p.Reference != "" {
		p.ReferencePath, err = f.referencePath(p.Reference)
		if err != nil {
			return nil, err
		}
	}
	p.Warnings = f.warnings(p)
	return p, nil
}

// referencePath refuses a file outside the folder, which a copy of the folder would lack.
func (f folder) referencePath(file string) (string, error) {
	info, err := os.Stat(f.path(file))
	if !filepath.IsLocal(file) || err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s: reference: expected a file in the profile's folder, got %q", f.path(profileFile), file)
	}
	return filepath.Abs(f.path(file))
}

// shareName holds a user's profile that has a built-in one's name to the devices for which that name stands.
func (p *Profile) shareName(original *Profile) error {
	if p.Match.sameDevices(original.Match) {
		return nil
	}
	if product := original.Simulation.Hardware.Product; !p.Match.product(product) {
		return fmt.Errorf("name: %q is a built-in profile for the product %q, "+
			"which your match.product does not accept; give yours a name of its own", p.Name, product)
	}
	p.namesake = &original.Match
	return nil
}

type folder struct {
	files fs.FS
	name  string
	// inherited holds the files of the profile that this one extends, if any.
	inherited documents
	// extenders counts the profiles that this one is being loaded for, each of which extends the next.
	extenders int
}

func (f folder) path(file string) string { return filepath.Join(f.name, file) }

func (f folder) load() (*Profile, error) {
	inherited, err := f.base()
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; a device's folder holds %s, %s and %s", err, profileFile, runtimeFile, serviceFile)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path(profileFile), err)
	}
	f.inherited = inherited
	p, err := decode[Profile](f, profileFile)
	p = cmp.Or(p, new(Profile))
	hardwareErr := decodeInto(&p.HardwareProfile, f, hardwareFile)
	if errors.Is(hardwareErr, fs.ErrNotExist) {
		hardwareErr = nil
	}
	runtimeErr := decodeInto(&p.Runtime, f, runtimeFile)
	serviceErr := decodeInto(&p.Service, f, serviceFile)
	if err := errors.Join(err, runtimeErr, serviceErr, hardwareErr); err != nil {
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
