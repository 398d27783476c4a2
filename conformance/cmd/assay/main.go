// Command assay runs the conformance suite and works with its reports.
//
// It exits 0 when the job passed, 1 when it failed or was refused, and 2 when it could not run.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"
	_ "golang.org/x/crypto/x509roots/fallback" // the Job's image has no certificates of its own

	"github.com/assay-project/assay/conformance/internal/run/runner"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), runner.Signals...)
	root := newRootCommand()
	root.SetArgs(withTwoDashes(root, os.Args[1:]))
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil && !errors.Is(err, errPrinted) {
		fmt.Fprintln(os.Stderr, "assay:", err)
	}
	os.Exit(exitCode(err))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "assay",
		Short:         "Prove, with signed evidence, that scale-to-zero LLM serving works on an accelerator",
		Long:          introduction,
		Example:       firstCommands,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("assay {{.Version}}\n")
	addGroup(root, "Validating a device:",
		newDevicesCommand(),
		newStacksCommand(),
		newInventoryCommand(),
		newChecksCommand(),
		newRunCommand(),
		newDoctorCommand(),
		newImagesCommand(),
		newCleanCommand(),
		newReferenceCommand(),
		newLabCommand(),
	)
	addGroup(root, "Working with reports:",
		newVerifyCommand(),
		newGateCommand(),
		newDiffCommand(),
		newMatrixCommand(),
		newPackCommand(),
		newPushCommand(),
	)
	addGroup(root, "Signing keys:",
		newKeygenCommand(),
		newPublicKeyCommand(),
		newSignCommand(),
	)
	root.AddCommand(newVersionCommand())
	plainHelp(root)
	return root
}

// errPrinted stands for a verdict that is already the last line of the output, and is not to be said twice.
var errPrinted = errors.New("see the output")

// failure is a verdict: the job ran, and the answer is no.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed marks err as a verdict, as opposed to a job that could not run.
func failed(err error) error { return failure{err} }

func exitCode(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.As(err, new(failure)):
		return 1
	default:
		return 2
	}
}
