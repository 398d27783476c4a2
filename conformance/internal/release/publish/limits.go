package publish

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// The limits of one archive. Pack applies them too, so it never writes what cannot be unpacked.
const (
	maxContent    = 1 << 30
	maxEntries    = 20_000
	maxPathLength = 1024
	maxPathDepth  = 32
	// maxStream leaves room for each entry's headers and padding.
	maxStream = maxContent + maxEntries*(4<<10)
)

// limitError says that input is too large, which is no sign that it was changed.
type limitError string

func (e limitError) Error() string { return string(e) }

// tally counts the content of one archive.
type tally struct {
	bytes   int64
	entries int
	folders map[string]bool
}

// admit counts an entry, and each folder that its path implies. It refuses a path that is not plainly inside.
func (t *tally) admit(name string, size int64) error {
	switch {
	case len(name) > maxPathLength || strings.Count(name, "/") >= maxPathDepth:
		return limitError(fmt.Sprintf("the path %.60q is past the limit of %d bytes or %d levels",
			name, maxPathLength, maxPathDepth))
	case !fs.ValidPath(name) || !filepath.IsLocal(name):
		return fmt.Errorf("the path %q is not a plain path inside the archive", name)
	case size > maxContent-t.bytes:
		return limitError(fmt.Sprintf("its files are larger than the limit of %d GiB", maxContent>>30))
	}
	t.bytes += size
	t.entries++
	if t.folders == nil {
		t.folders = map[string]bool{}
	}
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		t.folders[folder] = true
	}
	if t.entries+len(t.folders) > maxEntries {
		return limitError(fmt.Sprintf("it has more than the limit of %d files and folders", maxEntries))
	}
	return nil
}

// capped is a stream that fails after maxStream bytes. It bounds what belongs to no file, such as endless padding.
type capped struct {
	stream io.Reader
	read   int64
}

func (c *capped) Read(p []byte) (int, error) {
	if c.read > maxStream {
		return 0, limitError(fmt.Sprintf("it is larger than the limit of %d GiB", maxContent>>30))
	}
	n, err := c.stream.Read(p)
	c.read += int64(n)
	return n, err
}
