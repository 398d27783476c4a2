package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter"

	"github.com/assay-project/assay/devices/inventory"
)

// inventoryView is what `assay inventory` prints.
type inventoryView struct {
	inventory.Inventory
	// Profiles are those that the devices match.
	Profiles []string `json:"profiles"`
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
	table.Header("ID", "Product", "Memory", "Health", "Bus")
	var rows [][]string
	row := func(id, product string, memoryMiB int, health, bus string) {
		memory := ""
		if memoryMiB > 0 {
			memory = fmt.Sprint(memoryMiB, " MiB")
		}
		rows = append(rows, []string{shownAsText(id), shownAsText(product), shownAsText(memory), shownAsText(health), shownAsText(bus)})
	}
	for _, device := range v.Devices {
		if device.Partitioned {
			device.Product += " (partitioned)"
		}
		row(device.ID, device.Product, device.MemoryMiB, device.Health, device.BusID)
		for _, part := range device.Partitions {
			row(part.ID, strings.TrimSpace("partition "+part.Profile), part.MemoryMiB, "", device.BusID)
		}
	}
	if err := table.Bulk(rows); err != nil {
		return err
	}
	if err := table.Render(); err != nil {
		return err
	}
	for _, link := range v.Links {
		fmt.Fprintf(w, "Link:     %s to %s by %s\n", link.From, link.To, shownAsText(link.Kind))
	}
	_, err := fmt.Fprintf(w, "Driver:   %s\nRuntime:  %s\nFirmware: %s\nMatches:  %s\n",
		shownAsText(v.Driver), shownAsText(v.Runtime), shownAsText(v.Firmware), cmp.Or(strings.Join(v.Profiles, ", "), "no profile"))
	return err
}

// shownAsText escapes what a terminal would act on, and shows a dash for no text.
func shownAsText(text string) string {
	quoted := strconv.Quote(cmp.Or(text, "-"))
	return quoted[1 : len(quoted)-1]
}
