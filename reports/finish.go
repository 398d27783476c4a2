package reports

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
)

// Pages holds, by the name of its file, what writes each view of a report.
type Pages map[string]func(io.Writer, *Report) error

// Finish turns dir, whose evidence/ is complete, into a signed report folder. It computes the claim, makes the pages,
// hashes every file, makes report.json and signs it. On success r is what was stored.
//
// A failed run is no error here: see [Report.Passed]. Nothing else may write to dir afterwards, but a later Finish may
// replace the report. The caller has already removed secrets from r and from the evidence.
func Finish(dir string, r *Report, key *SigningKey, pages Pages) error {
	if err := finish(dir, r, key, pages); err != nil {
		return fmt.Errorf("writing the report in %s: %w", dir, err)
	}
	return nil
}

func finish(dir string, r *Report, key *SigningKey, pages Pages) error {
	stored, err := asStored(*r)
	if err != nil {
		return err
	}
	stored.Claim = ComputeClaim(stored)
	stored.Notice = stored.Warning()

	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	made, err := listWithPages(root, stored, pages)
	if err != nil {
		return err
	}
	if err := stored.validate(); err != nil {
		return err
	}
	if err := seal(root, stored, key, made...); err != nil {
		return err
	}
	*r = *stored
	return nil
}

// asStored returns r as a verifier will read it, so that both compute the claim from the same values.
func asStored(r Report) (*Report, error) {
	r.SchemaVersion, r.Files = SchemaVersion, nil
	r.Run.Started, r.Run.Ended = r.Run.Started.UTC(), r.Run.Ended.UTC()
	r.Checks, r.Images = append([]Check{}, r.Checks...), append([]Image{}, r.Images...)
	for _, id := range CoreChecks(r.RequestedLevel) {
		r.Record(r.Check(id))
	}
	// JSON has no NaN, and its own error would not name the measurement.
	if err := validateMeasurements(r.Measurements); err != nil {
		return nil, err
	}
	data, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	return parseReport(data)
}

// output is a file that Finish has made, and not yet written.
type output struct {
	name string
	data []byte
}

// listWithPages makes the views of r, and sets r.Files to them and to every other file in root.
func listWithPages(root *os.Root, r *Report, pages Pages) ([]output, error) {
	files, err := listFiles(root)
	if err != nil {
		return nil, err
	}
	earlierPage := func(f File) bool { return pages[f.Path] != nil }
	files = slices.DeleteFunc(files, earlierPage)
	if err := hashFiles(root, files); err != nil {
		return nil, err
	}

	r.Files = files // the views link to these
	var made []output
	for name, write := range pages {
		var page bytes.Buffer
		if err := write(&page, r); err != nil {
			return nil, err
		}
		made = append(made, output{name, page.Bytes()})
		sum := sha256.Sum256(page.Bytes())
		files = append(files, File{Path: name, SHA256: hex.EncodeToString(sum[:]), Size: int64(page.Len())})
	}
	slices.SortFunc(files, byPath)
	r.Files = files
	return made, nil
}

// seal signs r as it is, and only then writes the pages, report.json and the attestation. A report that is being
// replaced thus stays whole for all but these few writes.
func seal(root *os.Root, r *Report, key *SigningKey, pages ...output) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	data = append(data, '\n')
	outputs := append(pages, output{ReportFile, data})
	bundle, signErr := sign(r, data, key)
	if signErr == nil {
		outputs = append(outputs, output{AttestationFile, bundle})
	}
	for _, file := range outputs {
		if err := root.WriteFile(file.name, file.data, 0o644); err != nil {
			return err
		}
	}
	return signErr
}

func sign(r *Report, reportJSON []byte, key *SigningKey) (bundle []byte, err error) {
	if err := checkLimits(reportJSON); err != nil {
		return nil, fmt.Errorf("%s stays unsigned, since no verifier would accept it: %w", ReportFile, err)
	}
	statement, err := newStatement(r, reportJSON)
	if err != nil {
		return nil, err
	}
	return signBundle(statement, key)
}
