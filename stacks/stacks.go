// Package stacks holds the built-in descriptions of serving stacks, a folder for each.
// docs/validate/stacks.md has their format.
package stacks

import "embed"

// Files has a folder for each stack, named after it.
//
//go:embed */*.yaml
var Files embed.FS
