package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/release/publish"
)

func newPackCommand() *cobra.Command {
	var out string
	var keys keyFlag
	cmd := &cobra.Command{
		Use:   "pack REPORT --out FILE",
		Short: "Put a report into one reproducible archive",
		Long: "Put a report into one gzipped tar file, and print that file's SHA-256. The same report gives the same\n" +
			"bytes. A report with a changed file is refused; with --key, its signature is checked too.",
		Example: "  assay pack report/ --out report.tar.gz",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&out, "out", "", "the `file` to write, such as report.tar.gz")
	keys.register(cmd)
	return readsReports(cmd, func(o *opener, args []string) error {
		if out == "" {
			return errors.New("--out is required: the archive to write, such as report.tar.gz")
		}
		trusted, err := keys.loadIfGiven()
		if err != nil {
			return err
		}
		source, _, err := o.intact(args[0], trusted)
		if err != nil {
			return err
		}
		archive, err := publish.Pack(cmd.Context(), source.Dir, out)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), archive.Digest)
		return err
	})
}
