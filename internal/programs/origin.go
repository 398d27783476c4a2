package programs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// FromSourceVariable, if true in the environment, has programs built without asking for their makers' releases.
const FromSourceVariable = "ASSAY_BUILD_FROM_SOURCE"

// originFile says where an installed package came from.
const originFile = "origin.txt"

// reachLimit is how long a maker's site has to answer before the program is built instead.
var reachLimit = 8 * time.Second

// releaseOrBuild is the maker's release where it can be had, and otherwise a build of the same version.
type releaseOrBuild struct {
	release release
	build   source
	// releaseOrigin and buildOrigin describe the two outcomes, for reports.
	releaseOrigin, buildOrigin string
}

// Origin says whether an installed package that may be built from source is its maker's release, or how it was built.
func (p Package) Origin() (string, error) {
	dir, err := p.Dir()
	if err != nil {
		return "", err
	}
	origin, err := os.ReadFile(filepath.Join(dir, originFile))
	return string(origin), err
}

func (r releaseOrBuild) install(ctx context.Context, to destination) error {
	fromSource, err := wantsSource()
	if err != nil {
		return err
	}
	if !fromSource {
		err := r.download(ctx, to)
		if err == nil {
			return writeOrigin(to.dir, r.releaseOrigin)
		}
		if ctx.Err() != nil {
			return err
		}
		to.step.say("building it from source, since its maker's release cannot be had: " + oneLine(err))
		if err := os.RemoveAll(to.dir); err != nil {
			return err
		}
	}
	to.step.wait()
	if err := r.build.install(ctx, to); err != nil {
		return err
	}
	return writeOrigin(to.dir, r.buildOrigin)
}

func (r releaseOrBuild) download(ctx context.Context, to destination) error {
	limited, cancel := context.WithTimeout(ctx, reachLimit)
	defer cancel()
	files, err := r.release.locate(limited)
	if err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s: %w", reachLimit, err)
	}
	if err != nil {
		return err
	}
	return installFiles(ctx, to, files)
}

func wantsSource() (bool, error) {
	value := os.Getenv(FromSourceVariable)
	if value == "" {
		return false, nil
	}
	wanted, err := strconv.ParseBool(value)
	if err != nil {
		return false, fmt.Errorf("%s is %q, expected true or false", FromSourceVariable, value)
	}
	return wanted, nil
}

func writeOrigin(dir, origin string) error {
	return os.WriteFile(filepath.Join(dir, originFile), []byte(origin), 0o644)
}

// oneLine is the start of an error, which may quote a proxy's whole page.
func oneLine(err error) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(err.Error()), " "))
}
