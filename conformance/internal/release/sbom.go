package release

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"

	"github.com/assay-project/assay/internal/programs"
)

// writeSBOM has Syft list, as CycloneDX, the modules that are linked into the binaries under work.
func (r Release) writeSBOM(ctx context.Context, dir, work string) error {
	syft, err := programs.Ensure(ctx, r.Progress, "syft")
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, syft, "scan", "dir:.", "--base-path=.", "--output=cyclonedx-json",
		"--source-name=assay",
		"--source-version="+r.Version, "--override-default-catalogers=go-module-binary-cataloger",
		"--select-catalogers=-file")
	cmd.Dir = work
	// With no more than this, Syft reads none of the builder's settings, and contacts nothing.
	cmd.Env = []string{"HOME=" + work, "SYFT_CHECK_FOR_APP_UPDATE=false", "SYFT_CACHE_TTL=0"}
	out, err := programs.Output(cmd)
	if err != nil {
		return err
	}
	if out, err = withoutOccasion(out); err != nil {
		return fmt.Errorf("read Syft's output: %w", err)
	}
	return os.WriteFile(r.file(dir, ".cdx.json"), out, 0o644)
}

// withoutOccasion drops the two optional fields that differ from one scan to the next.
func withoutOccasion(bom []byte) (_ []byte, err error) {
	var document, metadata map[string]json.RawMessage
	if err := json.Unmarshal(bom, &document); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(document["metadata"], &metadata); err != nil {
		return nil, err
	}
	delete(document, "serialNumber")
	delete(metadata, "timestamp")
	if document["metadata"], err = json.Marshal(metadata); err != nil {
		return nil, err
	}
	return json.MarshalIndent(document, "", "  ")
}
