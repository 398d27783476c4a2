package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/inventory"
)

const vendorToolTimeout = time.Minute

func newInventoryCommand() *cobra.Command {
	var device, rawFile string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inventory [FILE]",
		Short: "Show the accelerators that the vendor's tool sees, their use, and the profiles that they match",
		Long: "Run the vendor's tool on this host, or read its saved output from FILE (- for standard input).\n" +
			"With --device, exit 1 unless the devices match that profile.\n" +
			"With a vendor as the device, show the built-in or derived profile that a run would get.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			profiles, err := inventoryCandidates(device)
			if err != nil {
				return err
			}
			var found inventory.Inventory
			if len(args) == 0 {
				found, err = inventoryOfHost(cmd.Context(), profiles, cmd.ErrOrStderr())
			} else {
				found, err = inventoryOfFile(args[0], cmd.InOrStdin(), profiles)
			}
			if rawFile != "" && found.Raw != "" {
				err = errors.Join(err, os.WriteFile(rawFile, []byte(found.Raw), 0o644))
			}
			if err != nil {
				return err
			}
			view, mismatch := matchInventory(device, profiles, found)
			if err := view.write(cmd.OutOrStdout(), asJSON); err != nil {
				return err
			}
			if device != "" && len(view.Profiles) == 0 {
				return failed(mismatch)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&device, "device", "",
		"vendor, profile or folder to check against (default: all built-in profiles)")
	cmd.Flags().StringVar(&rawFile, "raw", "", "save the tool's output to this `file`, even if it cannot be read")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, which includes the tool's output")
	return cmd
}

// matchInventory lists the profiles that the devices match, and says why the others do not. For a vendor, that is
// the one which a run would choose or derive.
func matchInventory(device string, profiles []*devices.Profile, found inventory.Inventory) (inventoryView, error) {
	view := inventoryView{Inventory: found, Profiles: []string{}}
	if len(devices.OfVendor(device)) > 0 {
		p, err := devices.SelectSeen(device, found)
		if err != nil {
			return view, err
		}
		profiles, view.Warnings = []*devices.Profile{p}, p.Warnings
	}
	var mismatches []error
	for _, p := range profiles {
		if err := p.CheckInventory(found); err != nil {
			mismatches = append(mismatches, err)
		} else {
			view.Profiles = append(view.Profiles, p.Name)
		}
	}
	return view, errors.Join(mismatches...)
}

// inventoryCandidates returns all profiles, a vendor's, or the one that device names.
func inventoryCandidates(device string) ([]*devices.Profile, error) {
	if device == "" {
		return devices.All(), nil
	}
	if profiles := devices.OfVendor(device); len(profiles) > 0 {
		return profiles, nil
	}
	p, err := devices.Select(device, nil)
	return []*devices.Profile{p}, err
}

func inventoryOfHost(ctx context.Context, profiles []*devices.Profile, stderr io.Writer) (inventory.Inventory, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, vendorToolTimeout, fmt.Errorf("no answer within %s", vendorToolTimeout))
	defer cancel()
	var missing []string
	var installed []inventory.Tool
	for _, tool := range vendorTools(profiles) {
		if _, err := exec.LookPath(tool.Command[0]); err != nil {
			missing = append(missing, tool.Command[0])
		} else {
			installed = append(installed, tool)
		}
	}
	if len(installed) == 0 {
		return inventory.Inventory{}, fmt.Errorf("found no %s on the PATH: run this on a host with the driver, or give a "+
			"file of the tool's output", strings.Join(missing, " or "))
	}
	return onlyInventory(installed, func(tool inventory.Tool) (inventory.Inventory, error) {
		found, countersErr := tool.ReadCounters(ctx, inventory.OnHost)
		if countersErr == nil || ctx.Err() != nil {
			return found, countersErr
		}
		// The devices are worth showing even if only the command for their counters failed.
		found, err := tool.Run(ctx)
		if err == nil {
			fmt.Fprintln(stderr, "Warning: the counters could not be read:", countersErr)
		}
		return found, err
	})
}

func inventoryOfFile(name string, input io.Reader, profiles []*devices.Profile) (inventory.Inventory, error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return inventory.Inventory{}, err
		}
		defer file.Close()
		input = file
	}
	output, err := io.ReadAll(io.LimitReader(input, inventory.MaxOutputBytes+1))
	if err != nil {
		return inventory.Inventory{}, err
	}
	return onlyInventory(vendorTools(profiles), func(tool inventory.Tool) (inventory.Inventory, error) {
		return tool.Parse(output)
	})
}

// vendorTools returns each tool once. Profiles come sorted, so those of one vendor are neighbours.
func vendorTools(profiles []*devices.Profile) (tools []inventory.Tool) {
	for _, p := range profiles {
		tools = append(tools, p.Tool)
	}
	return slices.CompactFunc(tools, func(a, b inventory.Tool) bool { return a.Command[0] == b.Command[0] })
}

// onlyInventory returns what the one tool that shows devices shows. If none does, it still returns raw output.
func onlyInventory(
	tools []inventory.Tool, read func(inventory.Tool) (inventory.Inventory, error),
) (found inventory.Inventory, _ error) {
	var failures []error
	var answered []string
	for _, tool := range tools {
		next, err := read(tool)
		if err == nil {
			answered = append(answered, tool.Command[0])
		}
		if err == nil || found.Raw == "" {
			found = next
		}
		failures = append(failures, err)
	}
	switch len(answered) {
	case 0:
		return found, errors.Join(failures...)
	case 1:
		return found, nil
	}
	return found, fmt.Errorf("%s each show devices: choose a vendor with --device", strings.Join(answered, " and "))
}
