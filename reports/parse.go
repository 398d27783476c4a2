package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	strictjson "sigs.k8s.io/json"
)

var digestPattern = regexp.MustCompile(`^(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$`)

// IsDigest reports whether s is a well-formed image digest, such as "sha256:" and 64 lower-case hexadecimal digits.
func IsDigest(s string) bool { return digestPattern.MatchString(s) }

// checkVersion refuses data that is not one whole JSON object of a known schema version, within the limits. It builds
// no report, so its cost does not depend on what untrusted data holds.
func checkVersion(data []byte) error {
	// Unmarshal says what is wrong with JSON that is not valid.
	if json.Valid(data) {
		if err := checkLimits(data); err != nil {
			return err
		}
	}
	var header struct {
		SchemaVersion int `json:"schemaVersion"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return fmt.Errorf("truncated, or not a report: %w", err)
	}
	if header.SchemaVersion > SchemaVersion {
		return fmt.Errorf("schemaVersion is %d, and this release reads up to %d; upgrade Assay",
			header.SchemaVersion, SchemaVersion)
	}
	if header.SchemaVersion < 1 {
		return errors.New("not a report: it has no schemaVersion")
	}
	return nil
}

// parseReport reads data that passed checkVersion. It refuses a key that is unknown, repeated or in another letter
// case, since two readers could take different values from such a file.
func parseReport(data []byte) (*Report, error) {
	var r Report
	badKeys, err := strictjson.UnmarshalStrict(data, &r)
	if err != nil {
		return nil, err
	}
	if len(badKeys) > 0 {
		return nil, fmt.Errorf("malformed: %w", badKeys[0])
	}
	if r.SchemaVersion == 1 {
		if err := refuseVersion2Fields(data); err != nil {
			return nil, err
		}
	}
	return &r, r.validate()
}

// validate refuses what the format forbids. It does not judge the run.
func (r *Report) validate() error {
	switch {
	case r.Device == "":
		return errors.New("the report names no device")
	case r.RequestedLevel.rank() == 0:
		return fmt.Errorf("requestedLevel is %q, expected one of %v", r.RequestedLevel, Levels())
	case r.Run.Started.IsZero() || r.Run.Ended.IsZero():
		return errors.New("the run lacks its start or its end")
	}
	if err := r.validateStack(); err != nil {
		return err
	}
	seen := map[CheckID]bool{}
	for _, check := range r.Checks {
		switch {
		case !r.rules().isCore(check.ID) && !strings.HasPrefix(string(check.ID), "extended.") && !check.ID.Custom():
			return fmt.Errorf("the check %q is neither a core check, nor an extended one, nor a vendor's own", check.ID)
		case !slices.Contains(statuses(), check.Status):
			return fmt.Errorf("the check %q has the status %q, expected one of %v", check.ID, check.Status, statuses())
		case r.SchemaVersion < 3 && !check.Started.IsZero():
			return fmt.Errorf("a check's start needs schemaVersion 3, and the report has %d", r.SchemaVersion)
		case seen[check.ID]:
			return fmt.Errorf("the check %q has two results", check.ID)
		}
		seen[check.ID] = true
	}
	for _, image := range r.Images {
		for _, digest := range []string{image.Digest, image.IndexDigest, image.PlatformDigest} {
			if digest != "" && !IsDigest(digest) {
				return fmt.Errorf("the image %q has the malformed digest %q", image.Reference, digest)
			}
		}
	}
	for i, file := range r.Files {
		if !fs.ValidPath(file.Path) || strings.Contains(file.Path, `\`) {
			return fmt.Errorf("the path %q does not stay inside the report folder", file.Path)
		}
		if i > 0 && r.Files[i-1].Path >= file.Path {
			return fmt.Errorf("the path %q is listed twice or out of order", file.Path)
		}
	}
	if err := validateMeasurements(r.Measurements); err != nil {
		return err
	}
	return r.Observations.validateDevices()
}
