package engine

import (
	"fmt"
	"slices"
	"strings"
)

// Fault is a way to misbehave on request. The empty Fault is correct behaviour.
type Fault string

const (
	// GarbageOutput makes every token "!!!!", with a normal finish.
	GarbageOutput Fault = "garbage-output"
	// CutStream drops the connection halfway through a stream.
	CutStream Fault = "cut-stream"
	// AbortedStream ends a stream halfway with the finish reason "abort", and then [DONE].
	AbortedStream Fault = "aborted-stream"
	// ColdCache fetches the weights again at each start.
	ColdCache Fault = "cold-cache"
	// Crash exits at start.
	Crash Fault = "crash"
	// NeverReady never finishes loading.
	NeverReady Fault = "never-ready"
	// IgnoreSigterm makes the command run on until it is killed.
	IgnoreSigterm Fault = "ignore-sigterm"
	// IdleDevice makes the command answer without its devices, as an engine that has fallen back to the CPU does.
	IdleDevice Fault = "idle-device"
	// OneDevice makes the command work on only the first of its devices, whatever its flags say.
	OneDevice Fault = "one-device"
	// SkewedLogprobs keeps every answer's text, and changes the probabilities of its tokens.
	SkewedLogprobs Fault = "skewed-logprobs"
	// FitfulBackend makes the command bad-backend fail only one request in twenty. It leaves an engine as it is.
	FitfulBackend Fault = "fitful-backend"
)

func faults() []Fault {
	return []Fault{
		GarbageOutput, CutStream, AbortedStream, ColdCache, Crash, NeverReady, IgnoreSigterm, IdleDevice, OneDevice,
		SkewedLogprobs, FitfulBackend,
	}
}

// ParseFault accepts a fault's name in any letter case, or the empty string for none.
func ParseFault(name string) (Fault, error) {
	fault := Fault(strings.ToLower(strings.TrimSpace(name)))
	if fault != "" && !slices.Contains(faults(), fault) {
		return "", fmt.Errorf("unknown fault %q: use one of %v", name, faults())
	}
	return fault, nil
}
