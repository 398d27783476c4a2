package evidence

import (
	"cmp"
	"slices"
	"sync"
)

// Keeper saves the evidence of one party, such as one attempt at a check, and remembers which files are that party's.
// A failure to save does not stop the party: [Folder.Lost] has it. A Keeper is safe for concurrent use.
type Keeper struct {
	folder *Folder

	mu    sync.Mutex // guards paths
	paths []string
}

// NewKeeper returns a Keeper that has saved nothing yet.
func (f *Folder) NewKeeper() *Keeper { return &Keeper{folder: f} }

// Keep saves bytes under a path of the given parts, and returns the path by which a report cites the file.
func (k *Keeper) Keep(data []byte, parts ...string) string {
	return k.note(k.folder.Write(Name(parts...), data))
}

// KeepJSON is Keep of a value as JSON.
func (k *Keeper) KeepJSON(value any, parts ...string) string {
	return k.note(k.folder.WriteJSON(Name(parts...), value))
}

// KeepYAML is Keep of a value as YAML.
func (k *Keeper) KeepYAML(value any, parts ...string) string {
	return k.note(k.folder.WriteYAML(Name(parts...), value))
}

// KeepJSONLine adds a value to a file as one line of JSON.
func (k *Keeper) KeepJSONLine(value any, parts ...string) string {
	return k.note(k.folder.AppendJSON(Name(parts...), value))
}

// Kept lists the files that were saved, in order.
func (k *Keeper) Kept() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.paths)
}

func (k *Keeper) note(path string, err error) string {
	if err != nil {
		k.folder.lose(err)
		return path
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if !slices.Contains(k.paths, path) {
		k.paths = append(k.paths, path)
	}
	return path
}

// Lost is the first failure to save evidence before the folder was closed. A run that lost some does not pass.
func (f *Folder) Lost() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.lost
}

func (f *Folder) lose(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.closed {
		f.lost = cmp.Or(f.lost, err)
	}
}
