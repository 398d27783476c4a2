package view

import (
	"strings"

	"github.com/assay-project/assay/reports"
)

// advice is what every view says after the observation. spell writes a path as the view's reader needs it.
func advice(d reports.Diagnosis, spell func(path string) string) []fact {
	var lines []fact
	if d.Cause != "" {
		lines = append(lines, fact{"Likely cause", d.Cause})
	}
	for _, group := range fileGroups(d) {
		for _, path := range group.paths {
			lines = append(lines, fact{group.label, spell(path)})
		}
	}
	if len(d.Blocked) > 0 {
		lines = append(lines, fact{"Not run because of this", blockedText(d)})
	}
	return lines
}

type fileGroup struct {
	label string
	paths []string
}

func fileGroups(d reports.Diagnosis) []fileGroup {
	return []fileGroup{{"Log", d.Logs}, {"Manifest", d.Manifests}, {"See also", d.Other}}
}

func blockedText(d reports.Diagnosis) string {
	var ids []string
	for _, id := range d.Blocked {
		ids = append(ids, string(id))
	}
	return strings.Join(ids, ", ")
}

// inFolder spells a path as report.json does.
func inFolder(path string) string { return path }
