package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter"

	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/devices/inventory"
)

// inventoryView is what `assay inventory` prints.
type inventoryView struct {
	inventory.Inventory
	// Profiles are those that the devices match.
	Profiles []string `json:"profiles"`
	// Warnings are those of a derived profile.
	Warnings []string `json:"warnings,omitempty"`
}

func (v inventoryView) write(w io.Writer, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(v)
	}
	if v.Simulated {
		fmt.Fprintln(w, "SIMULATED: this output comes from no hardware, and is no hardware evidence.")
	}
	table := tablewriter.NewTable(w)
	table.Header("ID", "Product", "Memory", "In use", "Load", "Health", "Bus")
	var rows [][]string
	for _, device := range v.Devices {
		rows = append(rows, deviceRow(device))
		for _, part := range device.Partitions {
			rows = append(rows, deviceRow(inventory.Device{
				ID:        part.ID,
				Product:   strings.TrimSpace("partition " + part.Profile),
				MemoryMiB: part.MemoryMiB,
				BusID:     device.BusID,
			}))
		}
	}
	if err := table.Bulk(rows); err != nil {
		return err
	}
	if err := table.Render(); err != nil {
		return err
	}
	for _, device := range v.Devices {
		for _, warning := range device.Warnings {
			fmt.Fprintf(w, "Warning:  device %s: %s\n", shownAsText(device.ID), warning) // it quotes the tool's text
		}
		if err := device.CheckCounters(); errors.Is(err, inventory.ErrNotAttributable) {
			fmt.Fprintf(w, "Note:     %s\n", shownAsText(err.Error()))
		}
	}
	for _, warning := range v.Warnings {
		fmt.Fprintf(w, "Warning:  %s\n", prose.Printable(warning))
	}
	for _, link := range v.Links {
		fmt.Fprintf(w, "Link:     %s to %s by %s\n", link.From, link.To, shownAsText(link.Kind))
	}
	_, err := fmt.Fprintf(w, "Driver:   %s\nRuntime:  %s\nFirmware: %s\nMatches:  %s\n",
		shownAsText(v.Driver), shownAsText(v.Runtime), shownAsText(v.Firmware),
		cmp.Or(strings.Join(v.Profiles, ", "), "no profile"))
	return err
}

// deviceRow returns a device's cells. What the tool did not give is a dash, never a zero.
func deviceRow(device inventory.Device) []string {
	product := device.Product
	if device.Partitioned {
		product += " (partitioned)"
	}
	if device.Sharing != "" {
		product += " (" + device.Sharing + ")"
	}
	var memory, used, load string
	if device.MemoryMiB > 0 {
		memory = fmt.Sprint(device.MemoryMiB, " MiB")
	}
	if device.MemoryUsedMiB != nil {
		used = fmt.Sprint(*device.MemoryUsedMiB, " MiB")
	}
	if device.LoadPercent != nil {
		load = fmt.Sprint(*device.LoadPercent, " %")
	}
	return cellsAsText([]string{device.ID, product, memory, used, load, device.Health, device.BusID})
}

// cellsAsText applies shownAsText to each cell of a row.
func cellsAsText(row []string) []string {
	for i, cell := range row {
		row[i] = shownAsText(cell)
	}
	return row
}

// shownAsText escapes what a terminal would act on, and shows a dash for no text.
func shownAsText(text string) string {
	quoted := strconv.Quote(cmp.Or(text, "-"))
	return quoted[1 : len(quoted)-1]
}
