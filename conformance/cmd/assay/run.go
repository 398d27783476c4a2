package main

import (
	"cmp"
	"errors"
	"flag"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance"
	"github.com/assay-project/assay/conformance/internal/run/runner"
	"github.com/assay-project/assay/reports"
)

// withOptions gives a command the suite's flags, and calls run with what they say.
func withOptions(cmd *cobra.Command, run func(conformance.Options) error) *cobra.Command {
	fs := flag.NewFlagSet(cmd.Name(), flag.ContinueOnError)
	flags := conformance.RegisterFlags(fs)
	cmd.Flags().AddGoFlagSet(fs)
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		options, err := flags.Options()
		if err != nil {
			return err
		}
		return run(options)
	}
	return cmd
}

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run --level LEVEL --device DEVICE",
		Short: "Run the conformance suite, and write a signed report",
		Long: "Run the checks of one level on one kind of device, and write a signed report.\n\n" +
			"The run uses the lab, a Kubernetes cluster with simulated devices on this host, unless --context or\n" +
			"--kubeconfig names a cluster of yours. With --host, the lab has this machine's real devices.\n" +
			"The device profile says how to serve a model on the device;\n" +
			"`assay devices` lists the built-in ones. The stub is Assay's imitation of an inference engine.",
		Example: "  assay run --level scale-to-zero --device ascend\n" +
			"  assay run --level scale-to-zero --host\n" +
			"  assay run --level scale-to-zero --device nvidia --context my-cluster\n" +
			"  assay run --level scale-to-zero --device ascend --only scale.drain",
	}
	groupOptions(cmd)
	return withOptions(cmd, func(options conformance.Options) error {
		abandon, stop := runner.SecondSignal()
		defer stop()
		options.Abandon = abandon
		result, err := conformance.Run(cmd.Context(), options, cmd.OutOrStdout())
		if err != nil {
			return err
		}
		report := result.Report
		ran := func(check reports.Check) bool { return check.Status != reports.StatusNotRun }
		switch {
		case report.Run.Error != "" && !report.Run.Interrupted && !slices.ContainsFunc(report.Checks, ran):
			return errors.New("the run could not start; the reason is above, and in its report")
		case result.Failure != nil:
			return failed(result.Failure)
		}
		return nil
	})
}

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find what would keep a run from working, and say how to fix it",
		Long: "Examine this host, or the cluster that you name, for anything that would stop a run. Nothing is\n" +
			"changed. The options are those of `assay run`, and the level is scale-to-zero unless you give another.",
		Example: "  assay doctor --device nvidia --context my-cluster",
	}
	groupOptions(cmd)
	return withOptions(cmd, func(options conformance.Options) error {
		options.Level = cmp.Or(options.Level, string(reports.LevelScaleToZero))
		if options.Kubeconfig+options.Context == "" && !options.Host {
			options.Device = cmp.Or(options.Device, "nvidia") // what the lab needs of a host is the same for all
		}
		healthy, err := conformance.Doctor(cmd.Context(), options, cmd.OutOrStdout())
		if err == nil && !healthy {
			return failed(errors.New("a run would not work"))
		}
		return err
	})
}
