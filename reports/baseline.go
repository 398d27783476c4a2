package reports

import (
	"cmp"
	"fmt"
)

// BaselineItem is one fact about the stack under test: a value with its source, or the reason that it is unknown.
// Group and Name identify it within a report, and across reports in a diff.
type BaselineItem struct {
	// Group is, for example, "accelerator", "host", "driver", "cluster" or "model".
	Group   string `json:"group"`
	Name    string `json:"name"`
	Value   string `json:"value,omitempty"`
	Source  string `json:"source,omitempty"`
	Unknown string `json:"unknown,omitempty"`
}

// Known returns an item that was read from source. An empty value gives an unknown item that says so.
func Known(group, name, value, source string) BaselineItem {
	if value == "" {
		return Unknown(group, name, "not given by "+source)
	}
	return BaselineItem{Group: group, Name: name, Value: value, Source: source}
}

// Unknown returns an item that could not be read.
func Unknown(group, name, reason string) BaselineItem {
	return BaselineItem{Group: group, Name: name, Unknown: reason}
}

// Key returns "group/name", as diffs and policies spell it.
func (b BaselineItem) Key() string { return b.Group + "/" + b.Name }

// Image is a container image of the run. A role has several entries if several images, or platforms, ran in it.
type Image struct {
	// Role is, for example, "operator", "gateway" or "engine".
	Role string `json:"role"`
	// Reference is as the pod's spec gave it.
	Reference string `json:"reference"`
	Tag       string `json:"tag,omitempty"`
	// Digest is that of the image that ran, taken from ImageID. It is empty if no container was seen to run.
	Digest string `json:"digest,omitempty"`
	// IndexDigest and PlatformDigest are the registry's multi-platform index and its manifest for Platform.
	// Where Digest is set, they are recorded only if the registry ties them to it.
	IndexDigest    string `json:"indexDigest,omitempty"`
	PlatformDigest string `json:"platformDigest,omitempty"`
	// Platform is that of the node: "linux/arm64".
	Platform string `json:"platform,omitempty"`
	// ImageID is the container status's imageID, unchanged.
	ImageID string      `json:"imageID,omitempty"`
	Notes   []ImageNote `json:"notes,omitempty"`
}

// ImageNote qualifies the record of an image.
type ImageNote struct {
	Kind   ImageNoteKind `json:"kind"`
	Detail string        `json:"detail,omitempty"`
}

// ImageNoteKind classifies an ImageNote.
type ImageNoteKind string

// The kinds of note.
const (
	// NoteTagMoved means that the tag named different content at the start and at the end of the run.
	NoteTagMoved ImageNoteKind = "tag-moved"
	// NoteSideLoaded means that the node did not get the image from a registry, so Digest is not pullable.
	NoteSideLoaded ImageNoteKind = "side-loaded"
	// NoteRegistryUnreachable means that the registry could not be asked, or did not give the image.
	NoteRegistryUnreachable ImageNoteKind = "registry-unreachable"
	// NoteDiffersFromRegistry means that what ran is not what the registry held under Reference.
	NoteDiffersFromRegistry ImageNoteKind = "differs-from-registry"
	// NoteOtherRepository means that ImageID names another repository than Reference does.
	NoteOtherRepository ImageNoteKind = "other-repository"
	// NoteNotRun means that no container was seen to run the image.
	NoteNotRun ImageNoteKind = "not-run"
)

// Text returns the value, or "unknown" with the reason.
func (b BaselineItem) Text() string {
	if b.Value == "" {
		return "unknown: " + cmp.Or(b.Unknown, "no reason was recorded")
	}
	return b.Value
}

// String returns the kind, with any detail.
func (n ImageNote) String() string {
	if n.Detail == "" {
		return string(n.Kind)
	}
	return fmt.Sprintf("%s (%s)", n.Kind, n.Detail)
}
