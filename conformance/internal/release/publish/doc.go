// Package publish moves reports: into one archive, into an OCI registry, and from either back into a folder.
//
// It decides nothing about trust. What it fetches is an ordinary folder, which the package reports then verifies.
package publish
