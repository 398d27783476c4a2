// Command assay-export hands reports out of Assay's image, which has no shell and no tar.
//
//	assay-export wait      keep a pod alive until it is told to stop
//	assay-export tar DIR   write the folder's content to standard output as a tar archive
package main

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "assay-export:", err)
		os.Exit(1)
	}
}

func run(args []string, output io.Writer) error {
	switch {
	case len(args) == 1 && args[0] == "wait":
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		<-ctx.Done()
		return nil
	case len(args) == 2 && args[0] == "tar":
		root, err := os.OpenRoot(args[1])
		if err != nil {
			return fmt.Errorf("%w; if no run has written a report, the Job's log says why", err)
		}
		defer root.Close()
		archive := tar.NewWriter(output)
		if err := archive.AddFS(root.FS()); err != nil {
			return err
		}
		return archive.Close()
	}
	return errors.New("expected `wait` or `tar DIR`")
}
