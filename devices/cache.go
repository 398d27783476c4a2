package devices

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const cacheDir = "/cache"

// findWeights lists only large files, since hub clients touch their locks, references and logs at every start.
func findWeights() []string {
	return []string{"find", cacheDir, "-type", "f", "-size", "+1M", "-not", "-path", "*/xet/*", "-printf", `%p\t%s\t%T@\n`}
}

// CachedFile is one line of a cache listing. Two equal values are an unchanged file.
type CachedFile struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
	// Modified is in seconds since 1970, with the fraction as listed.
	Modified string `json:"modified"`
}

var cacheLine = regexp.MustCompile(`^(.+)\t(\d{1,18})\t(\d+(?:\.\d+)?)$`)

// ParseCacheListing reads the standard output of Profile.CacheListing, and sorts it by path.
func ParseCacheListing(output []byte) ([]CachedFile, error) {
	var files []CachedFile
	for line := range strings.Lines(string(output)) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		match := cacheLine.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("cache listing: expected a path, a size and a time with tabs between, got %.200q", line)
		}
		size, _ := strconv.ParseInt(match[2], 10, 64)
		files = append(files, CachedFile{Path: match[1], Size: size, Modified: match[3]})
	}
	slices.SortFunc(files, func(a, b CachedFile) int { return cmp.Compare(a.Path, b.Path) })
	return files, nil
}
