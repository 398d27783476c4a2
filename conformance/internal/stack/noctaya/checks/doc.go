// Package checks holds the extended checks of what only an LLMService has, such as its key, its router and its
// hardware profile. On any other stack they are skipped.
package checks
