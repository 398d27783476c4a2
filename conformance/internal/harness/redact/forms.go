package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// minPartLength applies to pieces of a secret, which are likelier than the whole to occur by chance.
const minPartLength = 8

// parts returns value, with and without the white space around it, and each of its lines: a log puts a time before
// every line.
func parts(value string) []string {
	trimmed := strings.TrimSpace(value)
	if len(trimmed) < minLength {
		return nil
	}
	all := []string{trimmed, value}
	for line := range strings.Lines(trimmed) {
		if line = strings.TrimSpace(line); len(line) >= minPartLength && !strings.HasPrefix(line, "-----") {
			all = append(all, line)
		}
	}
	return slices.Compact(all)
}

// escapes returns secret as it is, and as JSON, Go, YAML, a shell and a URL quote it.
func escapes(secret string) []string {
	inJSON, inGo := jsonEscape(secret), unquote(strconv.Quote(secret))
	all := []string{
		inJSON, jsonEscape(inJSON), inGo, jsonEscape(inGo), unquote(strconv.QuoteToASCII(secret)),
		url.QueryEscape(secret), url.PathEscape(secret), url.UserPassword("", secret).String()[1:],
		strings.ReplaceAll(url.QueryEscape(secret), "+", "%20"),
	}
	// Otherwise the trimmed part matches, and the line break after it stays.
	if secret == strings.TrimSpace(secret) {
		all = append(all, secret, strings.ReplaceAll(secret, "'", "''"), strings.ReplaceAll(secret, "'", `'\''`))
	}
	return all
}

// forms returns the ways in which programs write secret. Each has at least minLength bytes.
func forms(secret string) []string {
	all := escapes(secret)
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		padded := encoding.EncodeToString([]byte(secret))
		all = append(all, padded, strings.TrimRight(padded, "="))
		// Inside a longer text, such as "user:secret", the secret may start at any of three offsets in a group.
		for skip := range 3 {
			rest := secret[skip:]
			if inner := encoding.EncodeToString([]byte(rest[:len(rest)/3*3])); len(inner) >= minPartLength {
				all = append(all, inner)
			}
		}
	}
	return all
}

func jsonEscape(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return unquote(string(quoted))
}

func unquote(s string) string { return s[1 : len(s)-1] }
