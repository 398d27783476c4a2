// Package cause guesses why a check went wrong, and picks the evidence that would confirm it. It is only advice: no
// claim and no signed statement rests on it, so its words may change.
package cause

import (
	"slices"
	"strings"
)

// Trouble is a check that went wrong.
type Trouble struct {
	Check, Message string
	// Cited holds the paths of the check's own evidence.
	Cited []string
	// Unobserved is true if the check could not look, and false if it saw the wrong behaviour.
	Unobserved bool
	// Custom is true for a vendor's own check, of which Assay knows nothing.
	Custom bool
	// OnFiles is true on a stack that is described by files.
	OnFiles bool
}

// cause is a likely reason for a check to go wrong, with the places that would confirm it.
type cause struct {
	text string
	// logs are roles: folders of evidence/logs.
	logs []string
	// files are paths below evidence/. One with a * stands only for files that the check itself cites.
	files []string
}

// The roles of logs.
const (
	logEngine      = "engine"
	logBackend     = "backend"
	logGateway     = "gateway"
	logPrewarm     = "prewarm"
	logOperator    = "operator"
	logKEDA        = "keda"
	logKEDAAdapter = "keda-adapter"
	logPlugin      = "device-plugin"
)

// Files of the evidence.
const (
	fileRuntime   = "manifests/*/runtime.yaml"
	fileService   = "manifests/*/service.yaml"
	fileApplied   = "manifests/*/*.yaml"
	fileProfile   = "manifests/profile.yaml"
	fileRequests  = "requests/*"
	fileInventory = "inventory/*"
	fileDevices   = "devices/*"
	fileEvents    = "cluster/events.txt"
)

var (
	engineLogs  = []string{logEngine, logBackend}
	servingLogs = []string{logBackend, logGateway}
	scalingLogs = []string{logGateway, logKEDA, logKEDAAdapter}
	pluginLogs  = []string{logEngine, logBackend, logPlugin}

	servingFiles  = []string{fileRuntime, fileService, fileRequests}
	scalingFiles  = []string{fileService, "final/scaledobjects.yaml", "final/horizontalpodautoscalers.yaml"}
	startFiles    = []string{fileRuntime, fileService, fileEvents}
	deviceFiles   = []string{fileRuntime, fileDevices, fileInventory}
	renderedFiles = []string{"rendered/runtime.yaml", "rendered/service.yaml", "rendered/children.yaml",
		"rendered/backend-in-cluster.yaml"}
)

// Cause returns the likely one, or "" for a vendor's own check.
func (t Trouble) Cause() string { return t.likely().text }

// likely prefers what the message shows to the check's usual cause.
func (t Trouble) likely() cause {
	if t.Custom {
		return cause{}
	}
	for _, s := range symptoms {
		inMessage := func(words string) bool { return strings.Contains(t.Message, words) }
		applies := (s.only == "" || s.only == t.Check) && (t.OnFiles || !s.onFiles)
		if applies && slices.ContainsFunc(s.words, inMessage) {
			return s.cause
		}
	}
	if t.Unobserved {
		return cause{
			"The check could not look, so this says nothing of the device. Fix what its message names, and run it again.",
			engineLogs, []string{fileEvents},
		}
	}
	if t.OnFiles && t.Check == "scale.admission" {
		return noLimit
	}
	return usualCauses[t.Check]
}
