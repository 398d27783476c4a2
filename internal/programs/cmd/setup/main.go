// Command setup installs pinned programs into the per-user cache for the Makefile.
//
//	setup lab|all     install what the lab needs; or all that development needs, with the tests' model
//	setup PROGRAM     install one program and print its path
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"

	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/internal/programs"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "setup:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 1 {
		return errors.New("expected one argument: lab, all or the name of a program")
	}
	progress := func(line string) { fmt.Fprintln(os.Stderr, line) }
	switch args[0] {
	case "lab":
		return programs.Install(ctx, progress, programs.Lab...)
	case "all":
		if err := programs.Install(ctx, progress, programs.All...); err != nil {
			return err
		}
		_, err := hub.SmolLM2.Fetch(ctx, hub.HuggingFace.Endpoint(os.Getenv), progress)
		return err
	}
	path, err := programs.Ensure(ctx, progress, args[0])
	if err == nil {
		fmt.Println(path)
	}
	return err
}
