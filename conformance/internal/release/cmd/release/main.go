// Command release makes and publishes a release for the Makefile. It runs in the module's root.
//
//	release [flags] build DIR          write a whole release
//	release [flags] rebuild DIR IMAGE  replace one image of a release
//	release candidate DIR              print the flags that name its images to `assay gate`
//	release unchanged DIR SUMS...      fail unless it has the checksums that were tested
//	release [flags] push DIR           upload its images
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/assay-project/assay/conformance/internal/release"
)

func main() {
	r := release.Release{Source: ".", Progress: func(line string) { fmt.Fprintln(os.Stderr, line) }}
	flag.StringVar(&r.Version, "version", "", "semantic `version`, such as v1.2.3")
	flag.StringVar(&r.Registry, "registry", "", "`host` and optional path for the images")
	platforms := flag.String("platforms", "", "`list` of OS/ARCH pairs (default: all)")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, r, *platforms, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, r release.Release, platforms string, args []string) (err error) {
	if r.Platforms, err = release.ParsePlatforms(platforms); err != nil {
		return err
	}
	switch {
	case len(args) == 2 && args[0] == "build":
		return r.Build(ctx, args[1])
	case len(args) == 3 && args[0] == "rebuild":
		return r.RebuildImage(ctx, args[1], args[2])
	case len(args) == 2 && args[0] == "push":
		return release.Push(ctx, args[1], r.Registry, os.Stdout)
	case len(args) > 2 && args[0] == "unchanged":
		return release.Unchanged(args[1], args[2:]...)
	case len(args) == 2 && args[0] == "candidate":
		images, err := release.Candidate(args[1])
		for _, image := range images {
			fmt.Println("--image=" + image)
		}
		return err
	}
	return errors.New("expected one of: build DIR, rebuild DIR IMAGE, candidate DIR, unchanged DIR SUMS..., push DIR")
}
