// Package view shows a report to people: as a page, as Markdown, as JUnit and in a terminal. No claim rests on
// anything here, so its words may change from one release to the next.
package view

import "github.com/assay-project/assay/reports"

// Pages returns the views that every report folder has.
func Pages() reports.Pages {
	return reports.Pages{reports.HTMLFile: writeHTML, reports.MarkdownFile: writeMarkdown, reports.JUnitFile: writeJUnit}
}

// Finish is [reports.Finish] with the [Pages].
func Finish(dir string, r *reports.Report, key *reports.SigningKey) error {
	return reports.Finish(dir, r, key, Pages())
}
