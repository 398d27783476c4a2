package reports

import (
	"maps"
	"os"
	"slices"
)

// Seal signs r as it is, as a signer with a faulty or dishonest Finish would.
func Seal(dir string, r *Report, key *SigningKey) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return seal(root, r, key)
}

// SignStatementOf signs the given report.json under the statement of another report.
func SignStatementOf(r *Report, reportJSON []byte, key *SigningKey) ([]byte, error) {
	statement, err := newStatement(r, reportJSON)
	if err != nil {
		return nil, err
	}
	return signBundle(statement, key)
}

// AddVersion acts as a later release would that has one more core check. undo takes that back.
func AddVersion(level Level, id CheckID) (version int, undo func()) {
	before, next := knownRules, currentRules()
	next.version++
	next.checks = maps.Clone(next.checks)
	next.checks[level] = append(level.Checks(), id)
	knownRules = append(slices.Clone(before), next)
	return next.version, func() { knownRules = before }
}

// CurrentRulesVersion is the version whose rules a new report gets.
func CurrentRulesVersion() int { return currentRules().version }

const (
	PredicateType = predicateType
	MaxReportSize = maxReportSize
)

var (
	Statuses     = statuses
	Methods      = methods
	CheckVersion = checkVersion
	ParseReport  = parseReport
	OpenBundle   = openBundle
	SignPayload  = signPayload
)
