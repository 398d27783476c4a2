package auth

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, content string) string {
	file := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestKeyFilesAsPeopleSaveThem(t *testing.T) {
	for _, content := range []string{"sk-1", "sk-1\n", "\ufeffsk-1\r\n", "  sk-1\t\n\n", "sk-0\r\nsk-1\r\nsk-2",
		"sk-0\rsk-1\r"} {
		keys, err := Load(write(t, content))
		if err != nil {
			t.Errorf("%q: %v", content, err)
			continue
		}
		for header, want := range map[string]bool{
			"Bearer sk-1": true, "bearer  sk-1": true,
			"": false, "Bearer": false, "Bearer ": false, "sk-1": false, "Basic sk-1": false, "Bearer SK-1": false,
			"Bearer sk-": false,
		} {
			if got := accepts(keys, header); got != want {
				t.Errorf("file %q, header %q: got %t, want %t", content, header, got, want)
			}
		}
	}
}

func TestUnusableKeyFilesAreRefusedWithoutShowingThem(t *testing.T) {
	for content, cause := range map[string]string{
		"":                        "at least one key",
		"\r\n \n":                 "at least one key",
		"secret\n#old\n":          "line 2",
		"secret secret":           "line 1",
		"a: secret\nb: secret":    "another name",
		"a b: secret":             "line 1",
		"secret # mine":           "line 1",
		"\xff\xfes\x00e\x00c\x00": "UTF-8",
	} {
		if _, err := Load(write(t, content)); err == nil || !strings.Contains(err.Error(), cause) ||
			strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: want an error with %q and no key, got %v", content, cause, err)
		}
	}
}

func TestABadRotationKeepsTheFormerKeys(t *testing.T) {
	keys, err := Load(write(t, "sk-1"))
	if err != nil {
		t.Fatal(err)
	}
	keys.file = write(t, "")
	if keys.reload() == nil || !accepts(keys, "Bearer sk-1") || accepts(keys, "Bearer ") {
		t.Error("an empty file must be an error that changes nothing")
	}
}

func accepts(keys *Keys, authorization string) bool {
	_, known := keys.NameOf(http.Header{"Authorization": {authorization}})
	return known
}

func TestAKeyMayHaveAName(t *testing.T) {
	keys, err := Load(write(t, "\ufeffteam-a: sk-1\r\nteam-a:\t sk-2 \r\nuser:sk-3\r\nann@example.com: sk:4"))
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{
		"sk-1": "team-a", "sk-2": "team-a", "user:sk-3": "unnamed", "sk:4": "ann@example.com",
		"sk-3": "", "team-a": "", "team-a:": "", "team-a: sk-1": "",
	} {
		if got, _ := keys.NameOf(http.Header{"X-Api-Key": {key}}); got != want {
			t.Errorf("%s: got the name %q, want %q", key, got, want)
		}
	}
}
