package template

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/assay-project/assay/stacks"
)

// ownName is the name of Assay's own stack, which is no folder.
const ownName = "assay"

// BuiltIn lists the folders that come with Assay, in the order of their names.
var BuiltIn = sync.OnceValue(func() (all []*Folder) {
	entries, _ := stacks.Files.ReadDir(".") // they are embedded
	for _, entry := range entries {
		folder, err := read(builtInFiles(entry.Name()))
		if err != nil {
			panic(fmt.Sprintf("the built-in stack %s: %v", entry.Name(), err))
		}
		all = append(all, folder)
	}
	return all
})

func builtInFiles(name string) fs.FS {
	files, _ := fs.Sub(stacks.Files, name) // the name is that of an embedded folder
	return files
}

// findBuiltIn takes a name in any letter case. It returns nil if no built-in folder has it.
func findBuiltIn(name string) *Folder {
	for _, folder := range BuiltIn() {
		if strings.EqualFold(folder.Name, strings.TrimSpace(name)) {
			return folder
		}
	}
	return nil
}

func builtInNames() string {
	var names []string
	for _, folder := range BuiltIn() {
		names = append(names, folder.Name)
	}
	return strings.Join(names, ", ")
}

// Select returns the built-in folder of that name, or else reads the folder at that path.
func Select(nameOrPath string) (*Folder, error) {
	if folder := findBuiltIn(nameOrPath); folder != nil {
		return folder, nil
	}
	dir := nameOrPath
	if filepath.Base(dir) == descriptionFile {
		dir = filepath.Dir(dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("unknown stack %q: name a folder with a %s, or one of %s, %s",
			nameOrPath, descriptionFile, ownName, builtInNames())
	}
	folder, err := read(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("the stack in %s has mistakes:\n%w", dir, err)
	}
	// Reports and policies know a stack by its name, so a result on other files must not be credited to it.
	namesake := findBuiltIn(folder.Name)
	if folder.Name == ownName || namesake != nil && namesake.digest() != folder.digest() {
		return nil, fmt.Errorf("%s: name is %q, which belongs to a built-in stack; choose another",
			filepath.Join(dir, descriptionFile), folder.Name)
	}
	return folder, nil
}

// Export writes a built-in folder into dir, which must be new or empty. It returns the name that the copy has.
func Export(name, dir string) (string, error) {
	folder := findBuiltIn(name)
	if folder == nil {
		return "", fmt.Errorf("%q is no stack that is described by files; those are %s", name, builtInNames())
	}
	if present, _ := os.ReadDir(dir); len(present) > 0 {
		return "", fmt.Errorf("%s already holds %s: name a new or empty folder", dir, present[0].Name())
	}
	if err := os.CopyFS(dir, builtInFiles(folder.Name)); err != nil {
		return "", err
	}
	file, own := filepath.Join(dir, descriptionFile), "my-"+folder.Name
	text, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	renamed := bytes.Replace(text, []byte("\nname: "+folder.Name+"\n"), []byte("\nname: "+own+"\n"), 1)
	return own, os.WriteFile(file, renamed, 0o666)
}
