// Package folder opens the reports that a user named, and tells a folder of reports from a damaged report.
package folder

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/assay-project/assay/internal/reporting/input"
	"github.com/assay-project/assay/reports"
)

// Verify is [reports.Verify], except that a folder above reports is an error of use and not a forgery.
func Verify(dir string, keys []*reports.PublicKey) (*reports.Verified, error) {
	dir = input.FromHome(dir)
	if err := refuseParent(dir); err != nil {
		return nil, err
	}
	return reports.Verify(dir, keys...)
}

// ReadUnverified is [reports.ReadUnverified], with the same hint for a folder above reports.
func ReadUnverified(dir string) (*reports.Report, error) {
	dir = input.FromHome(dir)
	if err := refuseParent(dir); err != nil {
		return nil, err
	}
	return reports.ReadUnverified(dir)
}

// refuseParent looks two levels down, as for reports that are kept by release and by device.
func refuseParent(dir string) error {
	for _, name := range []string{reports.ReportFile, reports.AttestationFile} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return nil
		}
	}
	for _, below := range []string{"*", "*/*"} {
		found, _ := fs.Glob(os.DirFS(dir), path.Join(below, reports.ReportFile)) // only a malformed pattern is an error
		if len(found) > 0 {
			return fmt.Errorf("%q is no report, but a folder above %d; name each report's own folder, such as %q",
				dir, len(found), filepath.Join(dir, path.Dir(found[0])))
		}
	}
	return nil
}
