package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
)

// Finish turns dir, whose evidence/ is complete, into a signed report folder. It computes the claim, writes report.md,
// report.html and junit.xml, hashes every file, writes report.json and signs it. On success r is what was stored.
//
// A failed run is no error here: see [Report.Passed]. Nothing may write to dir afterwards. The caller has already
// removed secrets from r and from the evidence.
func Finish(dir string, r *Report, key *SigningKey) error {
	if err := finish(dir, r, key); err != nil {
		return fmt.Errorf("writing the report in %s: %w", dir, err)
	}
	return nil
}

func finish(dir string, r *Report, key *SigningKey) error {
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
	if err := writePages(root, stored); err != nil {
		return err
	}
	if stored.Files, err = listFiles(root); err != nil {
		return err
	}
	if err := hashFiles(root, stored.Files); err != nil {
		return err
	}
	if err := stored.validate(); err != nil {
		return err
	}
	if err := seal(root, stored, key); err != nil {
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
	data, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	return parseReport(data)
}

// writePages writes the views of r, which link to the evidence that root holds.
func writePages(root *os.Root, r *Report) error {
	evidence, err := listFiles(root)
	if err != nil {
		return err
	}
	for name, write := range map[string]func(io.Writer, *Report) error{
		MarkdownFile: writeMarkdown,
		JUnitFile:    writeJUnit,
		HTMLFile:     func(w io.Writer, r *Report) error { return writeHTML(w, r, evidence) },
	} {
		var page bytes.Buffer
		if err := write(&page, r); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := root.WriteFile(name, page.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// seal writes r, as it is, to report.json and signs that.
func seal(root *os.Root, r *Report, key *SigningKey) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	data = append(data, '\n')
	if err := root.WriteFile(ReportFile, data, 0o644); err != nil {
		return err
	}
	if len(data) > maxReportSize {
		return fmt.Errorf("%s has %d bytes and stays unsigned: a verifier accepts at most %d", ReportFile, len(data), maxReportSize)
	}
	statement, err := newStatement(r, data)
	if err != nil {
		return err
	}
	bundle, err := signBundle(statement, key)
	if err != nil {
		return err
	}
	return root.WriteFile(AttestationFile, bundle, 0o644)
}
