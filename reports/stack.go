package reports

import (
	"errors"
	"fmt"
	"strings"
)

// Stack is the software that woke, scaled and drained the model.
type Stack struct {
	// Name is "assay", another implementation's name, or the name in a stack.yaml.
	Name string `json:"name"`
	// Version is that of its control plane. It is empty if the run did not see one.
	Version string `json:"version,omitempty"`
	// Digest stands for the values in the stack's folder. Only a stack that is described by files has one.
	Digest string `json:"digest,omitempty"`
}

// Stack returns the stack under test, or the zero value for a run that had none. A report of version 1 or 2 judged
// the LLMService API, so its stack is its implementation.
func (r *Report) Stack() Stack {
	switch {
	case r.Run.Stack != nil:
		return *r.Run.Stack
	case r.SchemaVersion < 3:
		return Stack{Name: r.Run.Implementation}
	}
	return Stack{}
}

// FromFiles is true for a stack that is described by files, and false for an operator of the LLMService API.
func (s Stack) FromFiles() bool { return s.Digest != "" }

// SameAs reports whether both are one stack, whatever their versions and the edits to their files. A folder that takes
// an operator's name is still another stack.
func (s Stack) SameAs(other Stack) bool {
	return strings.EqualFold(s.Name, other.Name) && s.FromFiles() == other.FromFiles()
}

// String is short enough for a table: "assay v1.2.0", "keda-http 0.15.0 (files 1a2b3c4d)" or "no stack".
func (s Stack) String() string {
	if s.Name == "" {
		return "no stack"
	}
	label := strings.TrimSpace(fmt.Sprintf("%.80s %.80s", s.Name, s.Version))
	if _, digits, found := strings.Cut(s.Digest, ":"); found {
		label += fmt.Sprintf(" (files %.8s)", digits)
	}
	return label
}

// validateStack refuses a report that two readers could credit to different stacks.
func (r *Report) validateStack() error {
	stack, implementation := r.Run.Stack, r.Run.Implementation
	switch {
	case stack == nil:
		return nil
	case r.SchemaVersion < 3:
		return fmt.Errorf("run.stack needs schemaVersion 3, and the report has %d", r.SchemaVersion)
	case strings.TrimSpace(stack.Name) == "":
		return errors.New("the stack has no name")
	case stack.FromFiles() && !IsDigest(stack.Digest):
		return fmt.Errorf("the stack has the malformed digest %.80q, expected sha256: and 64 digits", stack.Digest)
	case stack.FromFiles() && implementation != "":
		return fmt.Errorf("the stack is described by files, and yet has the implementation %.80q", implementation)
	case !stack.FromFiles() && implementation != stack.Name:
		return fmt.Errorf("the stack has no digest, and its name is not the implementation %.80q", implementation)
	}
	return nil
}
