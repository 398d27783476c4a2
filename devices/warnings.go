package devices

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

// warnings lists what a folder's author is unlikely to have meant. None of it keeps the folder from loading: it may
// hold files for other programs, and only the engine knows for sure what its arguments ask for.
func (f folder) warnings(p *Profile) []string {
	warnings := append(f.unreadFiles(p), f.otherVendors(p)...)
	if mismatch := p.parallelismMismatch(); mismatch != "" {
		warnings = append(warnings, f.path(serviceFile)+mismatchField+mismatch)
	}
	for _, doubt := range []string{p.unknownFamily(), p.WhyUnreachable(), p.WhyNoMetrics()} {
		if doubt != "" {
			warnings = append(warnings, f.path(runtimeFile)+": "+doubt)
		}
	}
	return warnings
}

// vendorDomains maps the domain of each built-in resource, such as "nvidia.com", to its vendor.
var vendorDomains = sync.OnceValue(func() map[string]string {
	vendors := map[string]string{}
	for _, p := range All() {
		vendors[path.Dir(string(p.Resource()))] = p.Vendor
	}
	return vendors
})

// otherVendors finds the labels and resources that are left from the profile which a folder was made from.
func (f folder) otherVendors(p *Profile) (warnings []string) {
	files, _ := p.documents()
	for domain, vendor := range vendorDomains() {
		// Ascend's domain is Huawei's, and a profile may call its vendor by either name.
		isOwn := vendor == p.Vendor || strings.HasPrefix(domain, p.Vendor+".")
		for file, text := range files {
			if !isOwn && strings.Contains(string(text), domain+"/") {
				warnings = append(warnings, fmt.Sprintf("%s still has names under %s, but the vendor is %s; "+
					"change or remove them", f.path(file), domain, p.Vendor))
			}
		}
	}
	slices.Sort(warnings)
	return warnings
}

func (f folder) unreadFiles(p *Profile) (warnings []string) {
	known := []string{profileFile, runtimeFile, serviceFile, hardwareFile, kustomizationFile}
	entries, _ := fs.ReadDir(f.files, ".")
	for _, entry := range entries {
		name := entry.Name()
		if slices.Contains(known, name) || name == path.Clean(p.Reference) || strings.HasPrefix(name, ".") {
			continue
		}
		meant := slices.IndexFunc(known, func(file string) bool { return stem(file) == stem(name) })
		extension := strings.ToLower(path.Ext(name))
		var advice string
		switch {
		case entry.IsDir():
			continue
		case meant >= 0 && !lists(entries, known[meant]):
			advice = "rename it to " + known[meant]
		case stem(name) == "reference" && extension == ".json" && p.Reference == "":
			advice = fmt.Sprintf("to use it, add `reference: %s` to %s", name, profileFile)
		case extension == ".yaml" || extension == ".yml":
			advice = "a profile's files are " + strings.Join(known, ", ")
		default:
			continue
		}
		warnings = append(warnings, f.path(name)+" is not read; "+advice)
	}
	return warnings
}

func lists(entries []fs.DirEntry, name string) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
}

// stem is a file's name without what people vary: letter case, separators and extensions.
func stem(name string) string {
	name, _, _ = strings.Cut(strings.ToLower(name), ".")
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(name)
}
