package main

import (
	"fmt"
	"io"

	"github.com/olekukonko/tablewriter"
	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

func newDevicesCommand() *cobra.Command {
	var export string
	cmd := &cobra.Command{
		Use:   "devices [DEVICE...]",
		Short: "List the device profiles, export one, or check a folder of your own",
		Long: "A device profile says how to serve a model on one kind of accelerator, and how to judge the result.\n" +
			"That a profile exists is no evidence that the device works.\n\n" +
			"With no argument, list the built-in profiles. Given vendors, profiles or folders, check each for mistakes.",
		Example: "  assay devices --export nvidia-l4 ./my-device\n  assay devices ./my-device",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case cmd.Flags().Changed("export"):
				return exportProfile(cmd.OutOrStdout(), export, args)
			case len(args) == 0:
				return listBuiltInProfiles(cmd.OutOrStdout())
			}
			return checkProfiles(cmd.OutOrStdout(), args)
		},
	}
	cmd.Flags().StringVar(&export, "export", "", "write this built-in `profile` into the folder that is the argument")
	return cmd
}

func exportProfile(w io.Writer, device string, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("expected one folder, as in `assay devices --export NAME DIR`, got %q", args)
	}
	if err := devices.Export(device, args[0]); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "Wrote %s. Its names, labels and tool still describe the device that it was copied from.\n"+
		"The top of each file says what to change for another. Then check it with: assay devices %[1]s\n", args[0])
	return err
}

func listBuiltInProfiles(w io.Writer) error {
	if err := listProfiles(w, devices.All()); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, "No built-in profile has been run on physical hardware.")
	return err
}

func checkProfiles(w io.Writer, names []string) error {
	var profiles []*devices.Profile
	for _, device := range names {
		p, err := devices.Select(device, nil)
		if err != nil {
			return err
		}
		if err := noctaya.Renders(workload.Main(p)); err != nil {
			return fmt.Errorf("%s: the operator would refuse runtime.yaml or service.yaml: %w", device, err)
		}
		for _, warning := range p.Warnings {
			if _, err := fmt.Fprintln(w, "warning:", prose.Printable(warning)); err != nil {
				return err
			}
		}
		profiles = append(profiles, p)
	}
	return listProfiles(w, profiles)
}

func listProfiles(w io.Writer, profiles []*devices.Profile) error {
	table := tablewriter.NewTable(w)
	table.Header("Profile", "Vendor", "Product", "Resource", "Image")
	for _, p := range profiles {
		vendor := p.Vendor
		if p.Default {
			vendor += " (default)"
		}
		row := []string{p.Name, vendor, p.Title, string(p.Resource()), workload.Main(p).Image()}
		if err := table.Append(cellsAsText(row)); err != nil {
			return fmt.Errorf("listing %s: %w", p.Name, err)
		}
	}
	return table.Render()
}
