package redact

import (
	"path"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	// flagName leaves out a short flag with its value attached, such as -pS3cret.
	flagName     = regexp.MustCompile(`^(--[\w.-]+|-[a-z-]+|-[A-Za-z]{1,3})$`)
	variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	programName  = regexp.MustCompile(`^[\w./][\w./-]*$`)
	scriptFlag   = regexp.MustCompile(`^-[a-z]{0,3}c$`)
	// wrapper is a program whose arguments are another command.
	wrapper = regexp.MustCompile(`(^|/)(env|exec|nohup|sudo)$`)
)

// noOwner stands for the name of a word that belongs to no flag. No rule shows a value for that name.
const noOwner = "-"

// command judges a command line. A word is the value of the flag before it, or else of the program.
func (v *review) command(words []string) {
	var owner, previous string
	for _, word := range words {
		name, value, assigns := strings.Cut(word, "=")
		isValue := false
		switch {
		case scriptFlag.MatchString(previous) && strings.ContainsAny(word, " \n"):
			v.script(word)
		case flagName.MatchString(name):
			v.text(name)
			v.setting(name, name, value)
			owner, isValue = name, assigns
		case assigns && variableName.MatchString(name) && !secretLike.MatchString(owner):
			v.text(name)
			v.setting(name, name, value)
		case owner == "" && wrapper.MatchString(word):
		case owner == "" && programName.MatchString(word):
			v.text(word)
			owner = path.Base(word)
		default:
			v.setting(owner, previous, word)
			isValue = true
		}
		// A harmless name vouches for one value only, since the next word may have nothing to do with it.
		if isValue && !secretLike.MatchString(owner) && !v.isPublic(owner) {
			owner = noOwner
		}
		previous = word
	}
}

// script judges each command of a shell script. What is not one, such as a Python program, is withheld as a whole.
func (v *review) script(script string) {
	source := template.ReplaceAllString(script, "{{}}") // one word, even if the template has spaces
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(source), "")
	if err != nil {
		v.withhold("-c", script, false)
		return
	}
	judged := map[*syntax.Word]bool{}
	take := func(word *syntax.Word) string {
		judged[word] = true
		return strings.Trim(source[word.Pos().Offset():word.End().Offset()], `"'`)
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			var words []string
			for _, word := range node.Args {
				words = append(words, take(word))
			}
			v.command(words)
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				v.setting(node.Name.Value, node.Name.Value, take(node.Value))
			}
		case *syntax.Comment:
			v.setting("", source[:node.Pos().Offset()], strings.TrimSpace(node.Text))
		case *syntax.Word:
			if !judged[node] {
				v.setting("", source[:node.Pos().Offset()], take(node))
			}
		}
	}
}
