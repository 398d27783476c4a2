package evidence

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

// Close ends every stream, and frees the room that was reserved for the report. It then redacts again each name, and
// each file that was begun before the last secret was learnt or that others put in the folder.
// After an error, secrets may remain.
func (f *Folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.closed {
		f.closed = true
		f.closeErr = f.close()
	}
	return f.closeErr
}

// close needs f.mu held.
func (f *Folder) close() error {
	_ = f.reserve.Close() // it holds nothing
	for _, stream := range f.streams {
		f.lost = cmp.Or(f.lost, stream.Close())
	}

	var errs []error
	var below []string
	top := f.onDisk(reports.EvidenceDir)
	errs = append(errs, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == top {
			return err
		}
		below = append(below, path)
		known, ours := f.secretsKnown[path]
		if entry.Type().IsRegular() && (!ours || known < f.redactor.Count()) {
			errs = append(errs, f.redactAgain(path))
		}
		return nil
	}))
	// Children before their parents, whose paths they share.
	for _, path := range slices.Backward(below) {
		if name := f.redactor.String(filepath.Base(path)); name != filepath.Base(path) {
			errs = append(errs, os.Rename(path, filepath.Join(filepath.Dir(path), name)))
		}
	}
	return errors.Join(errs...)
}

// Finish closes the folder, redacts the report's own text, and has [reports.Finish] complete and sign the report
// folder. It signs nothing if secrets may remain. A later call replaces the report, and leaves the evidence as it is.
func (f *Folder) Finish(report *reports.Report, key *reports.SigningKey) error {
	f.redactor.Fields(report)
	if err := f.Close(); err != nil {
		return err
	}
	return view.Finish(f.dir, report, key)
}

func (f *Folder) redactAgain(path string) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.CreateTemp(f.dir, ".redact-*")
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	redacted := f.redactor.Writer(out)
	_, err = io.Copy(redacted, in)
	if err := errors.Join(err, redacted.Close(), out.Chmod(0o644), out.Close()); err != nil {
		return err
	}
	return os.Rename(out.Name(), path)
}
