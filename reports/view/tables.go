package view

import (
	"cmp"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports"
)

func checkTable(checks []reports.Check) text.Table {
	table := text.Table{Header: []string{"Check", "Status", "Time", "Observed"}}
	for _, check := range checks {
		table.Add(string(check.ID), string(check.Status), took(check), check.Message)
	}
	return table
}

func took(c reports.Check) string {
	if c.Duration == 0 {
		return ""
	}
	return c.Duration.String()
}

func deviceTable(r *reports.Report) text.Table {
	table := text.Table{Header: []string{"Replica", "Node", "Device", "Parent device"}}
	suffix := simulatedSuffix(r)
	for _, replica := range r.Observations.ServingAtOnce {
		if len(replica.Devices) == 0 {
			table.Add(replica.Pod, "", "unknown", "unknown")
		}
		for _, device := range replica.Devices {
			table.Add(replica.Pod, device.Node, device.ID, cmp.Or(device.Physical, "unknown")+suffix)
		}
	}
	return table
}

// simulatedSuffix follows the name of a device.
func simulatedSuffix(r *reports.Report) string {
	if r.Observations.Simulated {
		return " (simulated)"
	}
	return ""
}

func imageTable(r *reports.Report) text.Table {
	table := text.Table{Header: []string{"Role", "Reference", "Digest that ran", "Platform", "Notes"}}
	for _, image := range r.Images {
		var notes []string
		for _, note := range image.Notes {
			notes = append(notes, note.String())
		}
		table.Add(image.Role, image.Reference, cmp.Or(image.Digest, "none"), image.Platform, strings.Join(notes, "; "))
	}
	return table
}

func baselineTable(r *reports.Report) text.Table {
	table := text.Table{Header: []string{"Group", "Item", "Value", "Source"}}
	for _, item := range r.Baseline {
		table.Add(item.Group, item.Name, item.Text(), item.Source)
	}
	return table
}
