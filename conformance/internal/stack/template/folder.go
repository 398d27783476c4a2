package template

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	strictjson "sigs.k8s.io/json"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/yamlfile"
)

const (
	descriptionFile = "stack.yaml"
	mostTemplates   = 32
)

// Folder is a stack's files, which have no mistake that can be found without a cluster.
type Folder struct {
	Description
	// description is stack.yaml as JSON.
	description []byte
	// templates are in the order of their files' names, in which their objects are created.
	templates []objectTemplate
}

// read returns every mistake at once, each with its file and field.
func read(files fs.FS) (*Folder, error) {
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return nil, err
	}
	f := &Folder{}
	descriptionErr := in(descriptionFile, f.readDescription(files))
	mistakes := []error{descriptionErr}
	var kinds []string
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !isTemplate(entry.Name()) })
	if len(entries) == 0 || len(entries) > mostTemplates {
		miscounted := fmt.Errorf("expected 1 to %d templates beside %s, got %d", mostTemplates, descriptionFile, len(entries))
		return nil, errors.Join(descriptionErr, miscounted)
	}
	for _, entry := range entries {
		var t objectTemplate
		document, err := yamlfile.Read(files, entry.Name())
		if err == nil {
			t, err = parseTemplate(entry.Name(), document)
			kinds = append(kinds, t.tree.GetKind())
		}
		if err == nil {
			f.templates = append(f.templates, t)
		}
		mistakes = append(mistakes, in(entry.Name(), err))
	}
	// Some mistakes show only once values are in place, and any profile's will do for that.
	sample := workload.Main(devices.All()[0])
	given, err := valuesOf(sample, workload.BackendPod(sample, ""))
	if err != nil {
		return nil, err
	}
	_, err = f.render(given)
	mistakes = append(mistakes, err)
	if descriptionErr == nil {
		_, err := f.locate(given)
		mistakes = append(mistakes, in(descriptionFile, errors.Join(f.check(kinds)...)), err)
	}
	return f, errors.Join(mistakes...)
}

// isTemplate leaves out the hidden files that editors and archivers put beside a user's own.
func isTemplate(file string) bool {
	isYAML := slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(file)))
	return isYAML && file != descriptionFile && !strings.HasPrefix(file, ".")
}

func (f *Folder) readDescription(files fs.FS) (err error) {
	f.description, err = yamlfile.ReadFilled(files, descriptionFile)
	if err != nil {
		return err
	}
	unknown, err := strictjson.UnmarshalStrict(f.description, &f.Description)
	f.Name = strings.ToLower(f.Name)
	return errors.Join(append(unknown, err)...)
}

// render returns the objects of one service.
func (f *Folder) render(given values) (objects []*unstructured.Unstructured, _ error) {
	var mistakes []error
	for _, t := range f.templates {
		object, err := t.render(given)
		objects, mistakes = append(objects, object), append(mistakes, in(t.file, err))
	}
	return objects, errors.Join(mistakes...)
}

// Documents are the folder's files as JSON.
func (f *Folder) Documents() [][]byte {
	documents := [][]byte{f.description}
	for _, t := range f.templates {
		documents = append(documents, t.document)
	}
	return documents
}

// digest changes with any value in the folder, but not with its comments, layout or secrets.
func (f *Folder) digest() string {
	description, _ := json.Marshal(f.Description) // it was read from JSON
	documents := append(f.Documents()[1:], description)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(redact.DocumentsWithoutSecrets(documents)))
}

// Stack is what the folder describes.
func (f *Folder) Stack() stack.Stack {
	features, _ := stack.ParseFeatures(f.Features, Features) // read has checked them
	described := stack.Stack{
		Driver: driver{f}, Name: f.Name, Digest: f.digest(), Features: features,
		ControlPlane: f.ControlPlane, CRDs: f.CRDs, Install: f.Install,
		Rights: []stack.Right{
			{Verbs: "create list delete", Resource: "configmaps"},
			{Verbs: "create", Resource: "persistentvolumeclaims"},
		},
		Pods:      []stack.PodKind{{Role: stack.RoleBackend, Selector: f.Backend.Label, ServiceLabel: f.Backend.Label}},
		Container: f.Backend.Container,
	}
	for _, t := range f.templates {
		// To be given an owner, an object must be one that its maker may delete.
		described.Rights = append(described.Rights, stack.Right{Verbs: "create get delete", Resource: t.resource()})
		described.Kinds = append(described.Kinds, t.tree.GetAPIVersion()+" "+t.tree.GetKind())
	}
	return described
}
