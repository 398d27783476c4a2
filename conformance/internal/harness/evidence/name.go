package evidence

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"
)

const maxSegment = 180

var unsafeRun = regexp.MustCompile(`[^A-Za-z0-9._-]+|^\.|\.$`)

// Name joins parts into a name. Each part becomes exactly one path segment, whatever it holds.
func Name(parts ...string) string {
	segments := make([]string, len(parts))
	for i, part := range parts {
		segments[i] = safeSegment(part)
	}
	return path.Join(segments...)
}

func safePath(name string) string { return Name(strings.Split(name, "/")...) }

// safeSegment leaves alone what file systems and archives carry unchanged, which excludes hidden files. Anything else
// is reduced to that, with a hash that keeps different parts apart.
func safeSegment(part string) string {
	safe := unsafeRun.ReplaceAllString(part, "_")
	if safe == part && part != "" && len(part) <= maxSegment {
		return part
	}
	extension := path.Ext(safe)
	if len(extension) > len(".jsonl") {
		extension = ""
	}
	stem := strings.TrimSuffix(safe, extension)
	sum := sha256.Sum256([]byte(part))
	return fmt.Sprintf("%.*s_%x%s", maxSegment-20, stem, sum[:4], extension)
}
