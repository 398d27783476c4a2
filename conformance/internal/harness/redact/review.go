package redact

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// review decides which of a user's values a report may show. A setting is withheld unless a rule allows it.
type review struct {
	// public are the names whose values the user wants shown.
	public []string
	held   []withheld
	// shown is the text that the report shows. Another copy of a part of it gives nothing away.
	shown strings.Builder
}

// withheld is a value, and the name or word that comes before it.
type withheld struct {
	after, value string
	// secret is true if the value's name or place marks it as one, and false if it is only not known to be harmless.
	secret bool
}

var (
	secretLike = regexp.MustCompile(`(?i)secret|passw|credential|` +
		`(token|keys?|pass|passphrase|pwd?|pin|auth|authorization|cookie|signature)([^a-z]|$)`)
	harmlessName = regexp.MustCompile(`(?i)(^|[^a-z])(arch|backend|capabilities|devices?|dir|domain|dtype|engine|file|` +
		`format|gpu|host|ifname|impl|len|level|m|method|mode|model|name|parser|path|platform|plugins|policy|port|` +
		`precision|quantization|runner|size|strategy|task|template|tokenizer|type|version)$`)
	oneWord = regexp.MustCompile(`^[\w.,:/+-]+$`)
	// harmlessValue is a number or a quantity, a common word, a path or a URL.
	harmlessValue = regexp.MustCompile(`^(-?\d[\d.,:e-]{0,14}([kKMGT]i?B?|m?s|[mh%])?|` +
		`(?i:on|off|yes|no|auto|none|all|download|run|serve)|[.~]?/[\w./:-]*|[a-z][a-z0-9+]*://\S+)$`)
	// noSecret is too little to be one: a switch, or some punctuation.
	noSecret = regexp.MustCompile(`^((?i:true|false)|[01]|[^\pL\pN]{0,5})$`)

	template = regexp.MustCompile(`\{\{[\w. ]*\}\}`)
	// expanded is what the operator or Kubernetes replaces, and reference is also what a shell does.
	expanded  = regexp.MustCompile(template.String() + `|\$\(\w+\)`)
	reference = regexp.MustCompile(expanded.String() + `|\$\{\w+\}|\$([A-Z_]+|\d)\b`)
)

// setting judges the value of a variable, an argument or an annotation. after is the word before the value.
func (v *review) setting(name, after, value string) {
	value = strings.Trim(value, `"'`)
	literal := reference.ReplaceAllString(value, "")
	switch {
	case noSecret.MatchString(literal):
	case secretLike.MatchString(name):
		v.withhold(after, value, true)
	case v.isPublic(name), strings.HasSuffix(strings.ToLower(name), "revision"):
		v.identity(value)
	case strings.ContainsAny(value[:1], "{[") && json.Valid([]byte(value)):
		v.fields(name, after, decode([]byte(value)))
	case harmlessName.MatchString(name) && oneWord.MatchString(literal), harmlessValue.MatchString(literal):
		v.text(value)
	default:
		v.withhold(after, value, false)
	}
}

func (v *review) isPublic(name string) bool {
	words := wordsOf(strings.ToLower(name))
	return len(words) > 0 && slices.ContainsFunc(v.public, func(public string) bool {
		return slices.Equal(wordsOf(strings.ToLower(public)), words)
	})
}

// fields judges each value in a setting that is JSON. Everything within a secret is one.
func (v *review) fields(name, after string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			v.text(key)
			if secretLike.MatchString(name) {
				v.fields(name, key, field)
			} else {
				v.fields(key, key, field)
			}
		}
	case []any:
		for _, item := range value {
			v.fields(name, after, item)
			after = scalar(item)
		}
	default:
		v.setting(name, after, scalar(value))
	}
}

func (v *review) withhold(after, value string, secret bool) {
	v.held = append(v.held, withheld{after, value, secret})
	// A rendered manifest has only the pieces around a template, and a program may log a password without its URL.
	for _, piece := range expanded.Split(value, -1) {
		v.held = append(v.held, withheld{after, piece, secret})
	}
	v.withoutRandomWords(v.withoutCredentials(value))
}

// text shows free text, except for credentials and words that look random.
func (v *review) text(text string) {
	v.shown.WriteString(v.withoutRandomWords(v.withoutCredentials(text)) + "\n")
}

// identity shows text that says what was tested, such as an image or a commit, except for credentials.
func (v *review) identity(text string) { v.shown.WriteString(v.withoutCredentials(text) + "\n") }

// In each of these, the first group comes before the credential, and the second is the credential.
var (
	// userinfo allows a slash in a password, but does not take a port and a path for one.
	userinfo     = regexp.MustCompile(`(\w+://)([^\s/]+|[^\s/:]+:\d*[^\s\d/]\S*)@`)
	bareUserinfo = regexp.MustCompile(`(^|[\s=,"'])([\w.%-]+:[^\s/]+)@`)
	urlQuery     = regexp.MustCompile(`(://[^\s?#]*[?#])([^\s"']+)`)
	pathQuery    = regexp.MustCompile(`(\w*\?)([\w.%-]+=[^\s"']+)`)
	// assignment is NAME=, "name": or --name, and assigned is the value that follows it.
	assignment = regexp.MustCompile(`[\w.-]+(=|["']:\s*|: +)|--[\w-]+ +`)
	assigned   = regexp.MustCompile(`^("[^"]*"|'[^']*'|(?i:bearer +|basic +)?\S+)`)
)

// withoutCredentials withholds a URL's userinfo and query, and what is assigned to a secret's name.
// It returns the rest.
func (v *review) withoutCredentials(text string) string {
	text = strings.ReplaceAll(text, "@sha256:", " sha256:")
	for _, pattern := range []*regexp.Regexp{userinfo, bareUserinfo, urlQuery, pathQuery} {
		for _, found := range pattern.FindAllStringSubmatch(text, -1) {
			v.withholdParts(found[1], found[2])
		}
		text = pattern.ReplaceAllString(text, "$1 ")
	}
	rest := text
	for _, at := range assignment.FindAllStringIndex(text, -1) {
		name := text[at[0]:at[1]]
		value := strings.Trim(assigned.FindString(text[at[1]:]), `"',;`)
		if secretLike.MatchString(name) && !noSecret.MatchString(reference.ReplaceAllString(value, "")) {
			v.held = append(v.held, withheld{name, value, true})
			rest = strings.ReplaceAll(rest, value, " ")
		}
	}
	return rest
}

// withholdParts withholds a userinfo or a query as a whole, and each value in it as written and as decoded.
func (v *review) withholdParts(after, whole string) {
	v.held = append(v.held, withheld{after, whole, true})
	for _, part := range strings.FieldsFunc(whole, func(r rune) bool { return r == ':' || r == '&' }) {
		if name, value, named := strings.Cut(part, "="); named {
			after, part = name, value
		}
		decoded, _ := url.PathUnescape(part) // empty if the part is not encoded properly
		v.held = append(v.held, withheld{after, part, false}, withheld{after, decoded, false})
		after = part
	}
}

var (
	longWord = regexp.MustCompile(`[\w+-]{12,}`)
	longRun  = regexp.MustCompile(`[A-Za-z0-9]{12,}`)
	// turn is a place where a run of characters changes its kind, as keys often do and words seldom.
	turn = regexp.MustCompile(`[a-z][A-Z]|[A-Za-z][0-9]|[0-9][A-Za-z]`)
	uuid = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// deviceID looks random, but the report's readings name the device by it anyway.
	deviceID = regexp.MustCompile(`^(GPU|MIG)-` + uuid.String() + `$`)
)

// withoutRandomWords withholds the words that look like generated keys. It returns the rest.
func (v *review) withoutRandomWords(text string) string {
	random := func(run string) bool { return len(run) >= 32 || len(turn.FindAllString(run, 4)) == 4 }
	return longWord.ReplaceAllStringFunc(text, func(word string) string {
		looksRandom := uuid.MatchString(word) || slices.ContainsFunc(longRun.FindAllString(word, -1), random)
		if !looksRandom || deviceID.MatchString(word) {
			return word
		}
		v.held = append(v.held, withheld{value: word})
		return " "
	})
}
