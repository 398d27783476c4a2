package programs

import (
	"context"
	"path"
	"strings"
)

const maxSumsBytes = 1 << 20

// readSums fetches a maker's file of checksums.
func readSums(ctx context.Context, url string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	response, err := get(ctx, downloads, url, 0)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var sums strings.Builder
	err = copyAtMost(&sums, response.Body, maxSumsBytes, url)
	return sums.String(), err
}

// checksumOf reads the output of sha256sum, which may stand within a signed message, or a lone checksum.
func checksumOf(name, sums string) string {
	if fields := strings.Fields(sums); len(fields) == 1 {
		return fields[0]
	}
	for line := range strings.Lines(sums) {
		if fields := strings.Fields(line); len(fields) == 2 && path.Base(strings.TrimPrefix(fields[1], "*")) == name {
			return fields[0]
		}
	}
	return ""
}
