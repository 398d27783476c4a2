package redact

import (
	"bytes"
	"path/filepath"
	"regexp"
)

var wellKnown = regexp.MustCompile(`^(((beta|node|topology|feature\.node)\.)?kubernetes\.io/|` +
	`node-role\.kubernetes\.io/(control-plane|master|worker)($|[:=])|` +
	`([\w.-]+\.)?(amd\.com|assay\.dev|habana\.ai|huawei\.com|intel\.com|nvidia\.com)/)`)

// WellKnown reports whether the key of a node's label or taint is one of Kubernetes, a vendor or Assay.
// Any other may say whose node it is.
func WellKnown(key string) bool { return wellKnown.MatchString(key) }

// neighbours are the places where the scheduler and the doctor quote a node's taint or another team's pod.
var neighbours = []shape{
	{[]string{"taint {"}, regexp.MustCompile(`taint \{([^{}"\n]+)\}`)},
	{[]string{"has the taint"}, regexp.MustCompile(`has the taint ([\w./=:-]+)`)},
	{[]string{"preempted by"}, regexp.MustCompile(`Preempted by (?:pod )?([\w.-]+/[\w.-]+)`)},
}

// hideHome makes a folder "~", by its own name and by that of the folder that it links to.
func (r *Redactor) hideHome(home string) {
	target, _ := filepath.EvalSymlinks(home) // empty if there is no such folder
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, folder := range []string{filepath.Clean(home), target} {
		if filepath.IsAbs(folder) && folder != "/" {
			r.homes = append(r.homes, []byte(folder))
			r.count++
		}
	}
}

var (
	nameGoesOn = regexp.MustCompile(`^(?:[\w-]|\.\w)`)
	// withinPath ends like a folder's name, and not like an escaped line break or tab.
	withinPath = regexp.MustCompile(`(?:^|[^\\])[\w}]$`)
)

// findPrivate returns what is no secret on the user's own terminal, but does not belong in a report.
func (r *Redactor) findPrivate(data []byte) (found []match) {
	for _, m := range r.findShapes(data, neighbours) {
		if !wellKnown.Match(data[m.start:m.end]) {
			found = append(found, m)
		}
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, home := range r.homes {
		for end := 0; bytes.Contains(data[end:], home); {
			start := end + bytes.Index(data[end:], home)
			end = start + len(home)
			// /proc/1/root is not the home /root, but /mnt/home/ann still names Ann.
			other := bytes.Count(home, []byte("/")) == 1 && withinPath.Match(data[max(0, start-2):start])
			if !other && !nameGoesOn.Match(data[end:min(end+2, len(data))]) {
				found = append(found, match{start, start, end, "~"})
			}
		}
	}
	return found
}
