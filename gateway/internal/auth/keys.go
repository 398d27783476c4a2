// Package auth checks bearer keys against a file that may change at any time.
package auth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const reloadPeriod = time.Second

// unnamed is the name of every key that has none.
const unnamed = "unnamed"

// Headers are those in which a client may send its key.
var Headers = []string{"Authorization", "X-Api-Key"}

// keyLine is a key of printable ASCII, which is no comment, after an optional name.
var keyLine = regexp.MustCompile(`^(?:([A-Za-z0-9][-A-Za-z0-9._@]{0,62}):[ \t]+)?([!"$-~][!-~]*)$`)

type namedKey struct {
	name   string
	digest [sha256.Size]byte
}

// Keys are the keys in a file, one a line, so that an old and a new one can overlap during a rotation.
type Keys struct {
	file string
	keys atomic.Pointer[[]namedKey]
}

// Load fails if the file cannot be read or holds no usable key.
func Load(file string) (*Keys, error) {
	k := &Keys{file: file}
	return k, k.reload()
}

// Follow rereads the file until ctx ends. While the file is unusable the last good keys stay in force.
func (k *Keys) Follow(ctx context.Context) {
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(reloadPeriod):
		}
		err := k.reload()
		if err != nil && !failing {
			slog.Error("keeping the previous keys", "file", k.file, "error", err)
		}
		failing = err != nil
	}
}

// NameOf returns the name of the key that a request carries in OpenAI's header or in Anthropic's, if it is one of
// these.
func (k *Keys) NameOf(header http.Header) (name string, known bool) {
	scheme, bearer, _ := strings.Cut(header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		name = k.find(bearer)
	}
	name = cmp.Or(name, k.find(header.Get("X-Api-Key")))
	return name, name != ""
}

// find compares digests, all of them, so its time depends on neither the keys' content nor their length.
func (k *Keys) find(key string) (name string) {
	offered := sha256.Sum256([]byte(strings.TrimSpace(key)))
	for _, known := range *k.keys.Load() {
		if subtle.ConstantTimeCompare(offered[:], known.digest[:]) == 1 {
			name = known.name
		}
	}
	return name
}

func (k *Keys) reload() error {
	content, err := os.ReadFile(k.file)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("it does not exist; create it, or correct its name")
	} else if err != nil {
		return fmt.Errorf("read the bearer keys: %w", err)
	}
	keys, err := parse(string(content))
	if err != nil {
		return err
	}
	k.keys.Store(&keys)
	return nil
}

// parse quotes nothing of the text in its errors.
func parse(text string) (keys []namedKey, err error) {
	text = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		match := keyLine.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("line %d: expected KEY or \"NAME: KEY\" in printable ASCII, saw a comment, a space or "+
				"another character; save the file as UTF-8 with one key a line and nothing else", i+1)
		}
		key := namedKey{name: cmp.Or(match[1], unnamed), digest: sha256.Sum256([]byte(match[2]))}
		hasOtherName := func(earlier namedKey) bool { return earlier.digest == key.digest && earlier.name != key.name }
		if slices.ContainsFunc(keys, hasOtherName) {
			return nil, fmt.Errorf("line %d: an earlier line has the same key under another name; remove one", i+1)
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, errors.New("expected at least one key, saw none; put a key in the Secret")
	}
	return keys, nil
}
