package reports

import (
	"cmp"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
)

func checkTable(checks []Check) text.Table {
	table := text.Table{Header: []string{"Check", "Status", "Time", "Observed"}}
	for _, check := range checks {
		table.Add(string(check.ID), string(check.Status), check.took(), check.Message)
	}
	return table
}

func (c Check) took() string {
	if c.Duration == 0 {
		return ""
	}
	return c.Duration.String()
}

func (r *Report) deviceTable() text.Table {
	table := text.Table{Header: []string{"Replica", "Node", "Device", "Parent device"}}
	suffix := r.simulatedSuffix()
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
func (r *Report) simulatedSuffix() string {
	if r.Observations.Simulated {
		return " (simulated)"
	}
	return ""
}

func (r *Report) imageTable() text.Table {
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

func (r *Report) baselineTable() text.Table {
	table := text.Table{Header: []string{"Group", "Item", "Value", "Source"}}
	for _, item := range r.Baseline {
		table.Add(item.Group, item.Name, item.Text(), item.Source)
	}
	return table
}
