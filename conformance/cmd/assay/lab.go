package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/lab/machine"
	options "github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/programs"
)

func newLabCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Start or end a real Kubernetes with KEDA, the operator and simulated or real accelerators",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	dir := cmd.PersistentFlags().String("dir", ".assay-lab", "folder for the lab's kubeconfig, example manifests and log")
	cmd.AddCommand(newLabUpCommand(dir), newLabDownCommand(dir))
	return cmd
}

func newLabUpCommand(dir *string) *cobra.Command {
	var config lab.Config
	var device, allocation, engine, stack string
	var host bool
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Start a lab, and return when it is ready",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if host {
				// The defaults are those of a simulation.
				if !cmd.Flags().Changed("device") {
					device = ""
				}
				if !cmd.Flags().Changed("engine") {
					engine = ""
				}
				config.Machine, err = machine.Find(cmd.Context(), device)
			}
			if err != nil {
				return err
			}
			if config.Profile, err = labProfile(config.Machine, device, allocation); err != nil {
				return err
			}
			if err := config.ChooseEngine(engine); err != nil {
				return err
			}
			judged, err := options.FindStack(stack)
			if err != nil {
				return err
			}
			config.CRDs = judged.CRDs
			config.WithoutOperator = config.WithoutOperator || judged.FromFiles()
			config.Progress = func(line string) { cmd.PrintErrln(line) }
			running, err := startLab(cmd.Context(), config, *dir)
			if err != nil {
				return err
			}
			folder, err := filepath.Abs(*dir)
			kubectl, kubectlErr := programs.Find("kubectl")
			helm, helmErr := programs.Find("helm")
			out := cmd.OutOrStdout()
			fmt.Fprintln(out, "The lab is up.", describeDevices(config))
			if config.Engine != nil {
				fmt.Fprintf(out, "The engine (%s, on the CPU) and the model (%s) are real.\n", config.Engine, engines.Model.ID)
			}
			row := func(name, value string) { fmt.Fprintf(out, "  %-17s %s\n", name, value) }
			row("kubeconfig", filepath.Join(folder, lab.KubeconfigFile))
			if !judged.FromFiles() {
				row("runtime", filepath.Join(folder, lab.RuntimeFile))
				row("example service", filepath.Join(folder, lab.ServiceFile))
			}
			row("operator image", running.Images.Operator)
			row("gateway image", running.Images.Gateway)
			row("kubectl", kubectl)
			row("helm", helm)
			row("image registry", running.Registry)
			fmt.Fprintf(out, "To run an image of your own, push it to %s/NAME:TAG, over plain HTTP. "+
				"Pods pull it as %s/NAME:TAG.\n", running.Registry, lab.RegistryInPods)
			return errors.Join(err, kubectlErr, helmErr)
		},
	}
	cmd.Flags().StringVar(&device, "device", "nvidia",
		"vendor, profile name or profile folder; with --host, the default is this machine's")
	cmd.Flags().BoolVar(&host, "host", false, "use this machine's real accelerators, with the profile's engine and model")
	cmd.Flags().StringVar(&allocation, "allocation", "",
		"way in which pods get devices: device-plugin or dra (default: the profile's)")
	cmd.Flags().StringVar(&stack, "stack", "assay", "name or folder of the serving stack whose controllers the lab runs")
	cmd.Flags().StringVar(&engine, "engine", "stub",
		"engine behind the devices: stub, llama.cpp or vllm; with --host, the default is the profile's")
	cmd.Flags().StringVar(&config.EngineImage, "engine-image", "",
		"image, or folder of an OCI layout, in place of that engine's usual one")
	cmd.Flags().StringVar(&config.HubEndpoint, "hub-endpoint", "",
		"URL of a Hugging Face mirror from which to download that engine's model")
	cmd.Flags().IntVar(&config.Devices, "lab-devices", 0,
		"number of simulated devices on each node that has any (default: enough for the profile)")
	cmd.Flags().IntVar(&config.Nodes, "lab-nodes", 1, "number of nodes; with more than one, the first has no devices")
	cmd.Flags().StringVar(&config.KEDAImages, "keda-images", "",
		"registry path, such as a mirror of ghcr.io/kedacore, from which to take KEDA's images")
	cmd.Flags().BoolVar(&config.WithoutOperator, "without-operator", false,
		"push the operator's images, but do not install it")
	return cmd
}

// startLab leaves no lab behind if the model cannot be had.
func startLab(ctx context.Context, config lab.Config, dir string) (*lab.Lab, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	if err := config.CheckEngine(ctx); err != nil {
		return nil, err
	}
	running, err := lab.Up(ctx, config, dir)
	if err != nil {
		return nil, err
	}
	if err := running.FetchModel(ctx); err != nil {
		running.Stop()
		return nil, err
	}
	return running, nil
}

func describeDevices(config lab.Config) string {
	if config.Machine == nil {
		return fmt.Sprintf("Its %s devices are simulated, and no hardware evidence.", config.Profile.Name)
	}
	free := config.Machine.Free
	has := fmt.Sprintf("It has this machine's %d x %s.", len(free), free[0].Product)
	return strings.Join(append([]string{has}, config.Machine.LeftAlone...), "\n")
}

// labProfile is that of the machine's devices, if it is given one.
func labProfile(found *machine.Machine, device, allocation string) (*devices.Profile, error) {
	parsed, err := devices.ParseAllocation(allocation)
	if err != nil {
		return nil, err
	}
	if found != nil {
		return found.Profile.WithAllocation(parsed)
	}
	profile, err := devices.Select(device, nil)
	if err != nil {
		return nil, err
	}
	return profile.WithAllocation(parsed)
}

func newLabDownCommand(dir *string) *cobra.Command {
	return &cobra.Command{
		Use:   "down",
		Short: "End a lab, and remove all that it held",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			wasRunning, err := lab.Down(cmd.Context(), *dir)
			if err != nil {
				return err
			}
			if wasRunning {
				fmt.Fprintln(cmd.OutOrStdout(), "The lab is down.")
			} else {
				fmt.Fprintf(cmd.OutOrStdout(), "No lab was running in %s.\n", *dir)
			}
			return nil
		},
	}
}
