// Package reports is the record of a validation run: its stored format, the rules that turn observations into a
// claim, and the means to sign a report folder and to verify one.
//
// A runner fills a [Report] and a folder's evidence/, then has the package view call [Finish] with the pages. A reader
// calls [Verify], which trusts nothing in the folder until the signature and every hash hold, and then computes the
// claim again.
//
// It imports nothing of Kubernetes, and of Assay only internal/reporting, so that a verifier stays small.
package reports
