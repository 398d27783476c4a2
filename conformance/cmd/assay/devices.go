package main

import (
	"fmt"

	"github.com/olekukonko/tablewriter"
	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/render"
)

func newDevicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "devices [DEVICE...]",
		Short: "List the device profiles, or check a folder of your own",
		Long: "With no argument, list the built-in profiles. Each argument is a vendor, a profile or a folder,\n" +
			"which is loaded and checked. A profile is a recipe for a run, and no evidence that the device works.",
		RunE: func(cmd *cobra.Command, args []string) error {
			var profiles []*devices.Profile
			for _, device := range args {
				p, err := devices.Select(device, nil)
				if err != nil {
					return err
				}
				m := harness.MainManifests(p)
				if _, err := render.Render(m.Service, m.Runtime, render.Images{Gateway: "gateway", Operator: "operator"}); err != nil {
					return fmt.Errorf("%s: the operator would refuse runtime.yaml or service.yaml: %w", device, err)
				}
				profiles = append(profiles, p)
			}
			if len(args) == 0 {
				profiles = devices.All()
			}
			table := tablewriter.NewTable(cmd.OutOrStdout())
			table.Header("Profile", "Vendor", "Product", "Resource", "Image")
			for _, p := range profiles {
				vendor := p.Vendor
				if p.Default {
					vendor += " (default)"
				}
				if err := table.Append(p.Name, shownAsText(vendor), shownAsText(p.Title), shownAsText(string(p.Resource())), shownAsText(p.Runtime.Spec.Container.Image)); err != nil {
					return fmt.Errorf("listing %s: %w", p.Name, err)
				}
			}
			return table.Render()
		},
	}
}
