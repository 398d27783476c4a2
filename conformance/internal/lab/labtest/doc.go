// Package labtest holds the tests and benchmarks that need a lab. They are built with the tag "lab",
// so that a plain `go test ./...` starts no cluster; the Makefile runs them.
package labtest
