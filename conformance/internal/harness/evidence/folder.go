// Package evidence fills the evidence/ folder of a report. Every byte and every name passes the redactor.
//
// A name given to a method is a slash-separated path below evidence/, such as "cluster/nodes.yaml". Build one that
// holds a name from the cluster with [Name]. Each method returns the path that a check cites: "evidence/...".
package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/reports"
)

// DefaultLimit is the size at which a file is truncated.
const DefaultLimit = 32 << 20

// ErrClosed is the result of a write after Close. Such a write changes nothing, so it cannot break a signature.
var ErrClosed = errors.New("the evidence folder is closed")

// Folder is safe for concurrent use.
type Folder struct {
	// Limit is the most bytes of content that one file keeps. Set it before the first write.
	Limit int64

	dir      string // the report folder
	redactor *redact.Redactor
	reserve  *os.File

	mu      sync.Mutex // guards the fields below, and is held while a file is created
	streams map[string]*Stream
	// secretsKnown is how many secrets the redactor knew when each file was begun, by the file's path on disk.
	secretsKnown map[string]int
	lost         error
	closed       bool
	closeErr     error
}

// New makes evidence/ in reportDir, and reserves room there for the report. It refuses an evidence/ that has
// content: runs are never merged.
func New(reportDir string, redactor *redact.Redactor) (*Folder, error) {
	dir := filepath.Join(reportDir, reports.EvidenceDir)
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return nil, fmt.Errorf("%s holds the evidence of another run; choose an empty output folder", dir)
	}
	if err := os.MkdirAll(reportDir, 0o755); err != nil {
		return nil, err
	}
	reserve, err := reserveRoom(reportDir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, errors.Join(err, reserve.Close())
	}
	return &Folder{
		Limit: DefaultLimit, dir: reportDir, redactor: redactor, reserve: reserve,
		streams: map[string]*Stream{}, secretsKnown: map[string]int{},
	}, nil
}

// Write stores data as the whole of a file, in place of an earlier Write of that name.
func (f *Folder) Write(name string, data []byte) (string, error) {
	// As a whole first: some secrets are recognised by the line before them.
	data = f.redactor.Bytes(data)
	cited := f.Path(name)
	f.mu.Lock()
	defer f.mu.Unlock()
	stream, err := f.open(cited, os.O_TRUNC)
	if err != nil {
		return "", err
	}
	_, err = stream.Write(data)
	return cited, errors.Join(err, stream.Close())
}

// WriteJSON is Write of value as indented JSON.
func (f *Folder) WriteJSON(name string, value any) (string, error) {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return "", fmt.Errorf("encoding %s: %w", name, err)
	}
	return f.Write(name, append(data, '\n'))
}

// WriteYAML is Write of value as YAML, by its JSON field names.
func (f *Folder) WriteYAML(name string, value any) (string, error) {
	data, err := json.Marshal(value)
	if err == nil {
		// YAML folds long strings over lines, which would hide a secret with spaces in it.
		data, err = yaml.JSONToYAML(f.redactor.Bytes(data))
	}
	if err != nil {
		return "", fmt.Errorf("encoding %s: %w", name, err)
	}
	return f.Write(name, data)
}

// AppendJSON adds value to a file as one line of JSON.
func (f *Folder) AppendJSON(name string, value any) (string, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", fmt.Errorf("encoding %s: %w", name, err)
	}
	stream, err := f.Stream(name)
	if err != nil {
		return "", err
	}
	_, err = stream.Write(append(data, '\n'))
	return stream.Path(), err
}

// Stream returns the stream of that name, which it starts on first use. Close closes it, if the caller has not.
func (f *Folder) Stream(name string) (*Stream, error) {
	cited := f.Path(name)
	f.mu.Lock()
	defer f.mu.Unlock()
	if stream, ok := f.streams[cited]; ok {
		return stream, nil
	}
	stream, err := f.open(cited, os.O_EXCL)
	if err == nil {
		f.streams[cited] = stream
	}
	return stream, err
}

// Path returns the path by which a check cites the file or folder of that name.
func (f *Folder) Path(name string) string {
	return path.Join(reports.EvidenceDir, safePath(f.redactor.String(name)))
}

func (f *Folder) onDisk(cited string) string { return filepath.Join(f.dir, filepath.FromSlash(cited)) }

func (f *Folder) open(cited string, flag int) (*Stream, error) {
	if f.closed {
		return nil, ErrClosed
	}
	if _, ok := f.streams[cited]; ok {
		return nil, fmt.Errorf("%s is a stream and cannot be replaced", cited)
	}
	if err := os.MkdirAll(filepath.Dir(f.onDisk(cited)), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(f.onDisk(cited), os.O_WRONLY|os.O_CREATE|flag, 0o644)
	if err != nil {
		return nil, err
	}
	f.secretsKnown[file.Name()] = f.redactor.Count()
	capped := &cappedFile{file: file, limit: f.Limit}
	return &Stream{path: cited, capped: capped, redacted: f.redactor.Writer(capped)}, nil
}
