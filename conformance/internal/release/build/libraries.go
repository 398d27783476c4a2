package build

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/assay-project/assay/internal/programs"
)

// loadedFile matches a path in ldd's output, such as "libc.so.6 => /lib/libc.so.6 (0x7f2c)".
var loadedFile = regexp.MustCompile(`\s(/\S+) \(0x`)

// libraryLayers returns a layer with the loader and the libraries that a binary of this host needs, at their own
// paths. A static binary needs none. Plain `go install` links with the host's C library.
func libraryLayers(binary string) ([]v1.Layer, error) {
	if !needsLoader(binary) {
		return nil, nil
	}
	listing, err := programs.Output(exec.Command("ldd", binary))
	if err != nil {
		return nil, fmt.Errorf("%s is not static, and its libraries are unknown; "+
			"build it with CGO_ENABLED=0: %w", binary, err)
	}
	var content bytes.Buffer
	archive := tar.NewWriter(&content)
	for _, match := range loadedFile.FindAllStringSubmatch(string(listing), -1) {
		if err := addLibrary(archive, match[1]); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return []v1.Layer{static.NewLayer(content.Bytes(), types.OCIUncompressedLayer)}, nil
}

func needsLoader(binary string) bool {
	file, err := elf.Open(binary)
	if err != nil {
		return false
	}
	defer file.Close()
	return slices.ContainsFunc(file.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP })
}

func addLibrary(archive *tar.Writer, path string) error {
	library, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	header := &tar.Header{Typeflag: tar.TypeReg, Name: path[1:], Mode: 0o755, Size: int64(len(library))}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = archive.Write(library)
	return err
}
