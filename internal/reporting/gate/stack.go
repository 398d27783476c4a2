package gate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/assay-project/assay/reports"
)

// ownStack is the name of Assay's operator, which no folder of files can stand in for.
const ownStack = "assay"

// isAbout reports whether a run on stack can count for the candidate.
func (p *Policy) isAbout(stack reports.Stack) bool {
	switch {
	case p.Stack == "":
		return !stack.FromFiles()
	case stack.FromFiles() && sameName(ownStack, p.Stack):
		return false
	case p.StackDigest != "" && !sameName(stack.Digest, p.StackDigest):
		return false
	}
	return sameName(stack.Name, p.Stack)
}

// onOtherStack is true for a run that counts neither way. A run at an endpoint is on no stack at all, so a failure
// that it saw counts under every policy.
func (p *Policy) onOtherStack(r *reports.Verified) bool {
	return r.Stack().Name != "" && !p.isAbout(r.Stack())
}

func (p *Policy) onStack() requirement {
	name := strings.TrimSpace("stack " + p.Stack + " " + p.StackDigest)
	return requirement{name, func(r *reports.Report) (bool, string) {
		return p.isAbout(r.Stack()), "the run has " + r.Stack().String()
	}}
}

func (p *Policy) validateStack() error {
	switch {
	case p.StackDigest == "":
		return nil
	case p.Stack == "":
		return errors.New("stackDigest needs stack beside it: the name of the stack whose files it pins")
	case !reports.IsDigest(strings.ToLower(strings.TrimSpace(p.StackDigest))):
		return fmt.Errorf("stackDigest is %.80q, expected sha256: and 64 digits, as in a report", p.StackDigest)
	}
	return nil
}
