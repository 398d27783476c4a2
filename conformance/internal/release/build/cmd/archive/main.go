// Command archive writes the stub, operator and gateway images for this machine's architecture into one
// file that Docker, Podman and Kind can load. They are named assay.invalid/NAME:dev, which no node can pull.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/assay-project/assay/conformance/internal/release/build"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage, in the checkout: archive FILE")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "archive:", err)
		os.Exit(1)
	}
}

func write(file string) error {
	binaries := filepath.Join(filepath.Dir(file), "linux")
	commands := []build.Command{build.Stub, build.Operator, build.Gateway}
	if err := build.Compile(context.Background(), ".", binaries, build.Version(), []string{"GOOS=linux"},
		commands...); err != nil {
		return err
	}
	images := map[name.Tag]v1.Image{}
	for _, command := range commands {
		tag, err := name.NewTag("assay.invalid/" + command.Name() + ":dev")
		if err != nil {
			return err
		}
		image := build.ImageOf(command, binaries)
		image.Arch, image.Compress = runtime.GOARCH, true
		if images[tag], err = image.Build(); err != nil {
			return err
		}
	}
	return tarball.MultiWriteToFile(file, images)
}
