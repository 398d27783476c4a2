package gate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Drivers, kernels and engines do not follow semantic versioning: "535.104.05", "24.1.rc2", "7.5.0.1.129", "b9222",
// "6.8.0-45-generic". A version is therefore any numbers between dots, and perhaps the mark of a pre-release.
const versionSyntax = `[vb]?(\d+(?:\.\d+)*)(?:[.-]?(dev|alpha|beta|pre|rc)\.?(\d+(?:\.\d+)*)?)?`

var (
	// recordedVersion finds the first version in an item, after any name, and before any suffix of a distribution.
	recordedVersion = regexp.MustCompile(`^(|.*?[\s/:])` + versionSyntax + `(?:$|[\s+~_-]|\.post\d)`)
	// assignment is text such as a label or an argument, "tier=1", which is no range.
	assignment = regexp.MustCompile(`^[^<>=!]+=[^=]`)
	comparison = regexp.MustCompile(`^(<=|>=|==|!=|<|>|=)\s*` + versionSyntax + `(?:\s*,\s*|\s+|$)`)
)

// stages are the marks of pre-releases in their order, and then a release, which has none.
var stages = []string{"dev", "alpha", "beta", "pre", "rc", ""}

type version struct {
	numbers []string
	// stage is one of stages, and attempt holds the numbers after it.
	stage   string
	attempt []string
}

// newVersion takes the groups of versionSyntax.
func newVersion(groups []string) version {
	return version{numbers: strings.Split(groups[0], "."), stage: groups[1], attempt: strings.Split(groups[2], ".")}
}

func (v version) compare(other version) int {
	return cmp.Or(
		compareNumbers(v.numbers, other.numbers),
		cmp.Compare(slices.Index(stages, v.stage), slices.Index(stages, other.stage)),
		compareNumbers(v.attempt, other.attempt))
}

// compareNumbers counts a number that one side lacks as zero.
func compareNumbers(a, b []string) int {
	padded := func(numbers []string) []string {
		return slices.Concat(numbers, make([]string, max(len(a), len(b))-len(numbers)))
	}
	return slices.CompareFunc(padded(a), padded(b), compareDigits)
}

// compareDigits compares whole numbers of any length.
func compareDigits(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// versionRange is a value of stack such as ">=24.1, <25" or "vllm >=0.11".
type versionRange struct {
	// name must be the one that stands before the version, or one engine's version could pass for another's.
	name   string
	limits []versionLimit
}

type versionLimit struct {
	operator string
	version  version
}

// parseRange reports false for a value that is no range. Such a value is matched exactly.
func parseRange(value string) (versionRange, bool) {
	value = strings.ToLower(strings.TrimSpace(value))
	start := strings.IndexAny(value, "<>=!")
	if start < 0 || assignment.MatchString(value) {
		return versionRange{}, false
	}
	wanted := versionRange{name: trimName(value[:start])}
	for rest := value[start:]; rest != ""; {
		groups := comparison.FindStringSubmatch(rest)
		if groups == nil {
			return versionRange{}, false
		}
		wanted.limits = append(wanted.limits, versionLimit{groups[1], newVersion(groups[2:])})
		rest = rest[len(groups[0]):]
	}
	return wanted, true
}

func trimName(name string) string { return strings.Trim(name, " \t:/") }

// holds reports whether the recorded value is in the range. The remark says why it could not be compared.
func (r versionRange) holds(recorded string) (met bool, remark string) {
	groups := recordedVersion.FindStringSubmatch(strings.ToLower(recorded))
	if groups == nil {
		return false, ", which holds no version"
	}
	name := trimName(groups[1])
	switch {
	case name != r.name && r.name == "":
		return false, ", so the range must start with the name " + name
	case name != r.name:
		return false, ", which is not a version of " + r.name
	}
	got := newVersion(groups[2:])
	return !slices.ContainsFunc(r.limits, func(limit versionLimit) bool { return !limit.admits(got) }), ""
}

func (l versionLimit) admits(v version) bool {
	order := v.compare(l.version)
	switch l.operator {
	case "<":
		// Whoever writes "<25" does not mean to admit 25.0.rc1.
		return order < 0 && (l.version.stage != "" || compareNumbers(v.numbers, l.version.numbers) != 0)
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "!=":
		return order != 0
	}
	return order == 0
}
