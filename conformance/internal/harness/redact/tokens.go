package redact

import (
	"bytes"
	"regexp"
	"slices"
)

// shape recognises a secret by the text around it. The pattern's one group is the secret. It is tried only on text
// that has one of the lower-case hints, since most text has none and patterns are slow.
type shape struct {
	hints   []string
	pattern *regexp.Regexp
}

const (
	secretName = `(?:api[_-]?key|password|passwd|secret[_-]?(?:access[_-]?)?key|client[_-]?secret|` +
		`(?:hf|hub|access|auth|api|identity|registry|refresh|bearer|session)[_-]?token)`
	quote = `\\*["']?`
	// secretValue leaves out references such as $(HF_TOKEN), and the flag after one that takes no value.
	secretValue = `([^\s"'\\,;&$\[\]{}()<-][^\s"'\\,;&\[\]{}()]{5,})`
)

var secretNameHints = []string{"key", "passw", "secret", "token"}

// shapes are for secrets that the run never read, such as one that is built into an image and logged.
var shapes = []shape{
	{[]string{"bearer"}, regexp.MustCompile(`(?i)bearer +([\w.~+/-]{8,}=*)`)},
	{[]string{"basic"}, regexp.MustCompile(`(?i)authorization[^\w\n]{1,8}basic +([a-z0-9+/]{8,}=*)`)},
	{[]string{`"auth`}, regexp.MustCompile(`"auth\\*": *\\*"([A-Za-z0-9+/]{8,}=*)`)},
	{[]string{"://"}, regexp.MustCompile(`://[^\s/:@"']*:([^\s/"']+)@`)},
	{[]string{"hf_"}, regexp.MustCompile(`(hf_[A-Za-z0-9]{20,})`)},
	{[]string{"sk-", "nvapi-"}, regexp.MustCompile(`(?:^|[^\w-]|\\[nt])((?:sk|nvapi)-[\w-]{20,})`)},
	{
		[]string{"ghp_", "gho_", "ghs_", "ghu_", "_pat_"},
		regexp.MustCompile(`((?:gh[posu]|github_pat|dckr_pat)_[\w-]{20,})`),
	},
	{[]string{"akia", "asia"}, regexp.MustCompile(`\b((?:AKIA|ASIA)[A-Z0-9]{16})\b`)},
	{[]string{"eyj"}, regexp.MustCompile(`(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})`)},
	// name=value, "name": "value" and 'name': ['value']
	{secretNameHints, regexp.MustCompile(`(?i)` + secretName + quote + ` *[:=] *\[?` + quote + secretValue)},
	// --name value, in a command line or a list of arguments
	{secretNameHints, regexp.MustCompile(`(?i)--` + secretName + quote + `(?:,\s*| +|\n *- )` + quote + secretValue)},
	// a container's environment variable
	{
		secretNameHints, regexp.MustCompile(`(?i)` + secretName + quote + `,?\s*` + quote + `value` + quote + `: *` + quote +
			secretValue),
	},
}

func (r *Redactor) findShapes(data []byte, shapes []shape) []match {
	lower := bytes.ToLower(data)
	var found []match
	for _, s := range shapes {
		if !slices.ContainsFunc(s.hints, func(hint string) bool { return bytes.Contains(lower, []byte(hint)) }) {
			continue
		}
		for _, at := range s.pattern.FindAllSubmatchIndex(data, -1) {
			found = append(found, match{at[0], at[2], at[3], r.placeholder(data[at[2]:at[3]])})
		}
	}
	return found
}
