package reports

import (
	"slices"

	intoto "github.com/in-toto/attestation/go/v1"
)

// rules are how the reports of one schema version are judged. Verify computes a stored report's claim and statement
// again, so the rules of a released version never change. A new core check or claim rule needs a new version.
type rules struct {
	version int
	// checks lists the core checks that belong to each level itself.
	checks map[Level][]CheckID
	// mayNotApply lists the checks that count towards their level with the status not-applicable too.
	mayNotApply []CheckID
	// everyCheckCounts is true if a run does not pass once any check went wrong, even one outside the levels.
	everyCheckCounts bool

	// onDevice names, for some levels, the check that must show an engine at work on its devices.
	onDevice map[Level]CheckID
	// checkUse returns nil if the readings show a use by its method.
	checkUse func(*readingsV2, DeviceUse) error
	// showsEachDevice is true for a use whose method speaks for every device that it names.
	showsEachDevice func(DeviceUse) bool

	// shortfallsOf says why a report lacks what one level asks, leaving the lower levels aside.
	shortfallsOf func(rules, *Report, Level) []string
	claimOf      func(rules, *Report) Claim
	statementOf  func(_ rules, r *Report, reportJSON []byte) (*intoto.Statement, error)
}

// knownRules has an entry for each schema version, oldest first. The last is that of SchemaVersion.
var knownRules = []rules{rulesV1, rulesV2, rulesV3}

func currentRules() rules { return knownRules[len(knownRules)-1] }

// rules are the current ones for a report that has no version yet.
func (r *Report) rules() rules {
	for _, known := range knownRules {
		if known.version == r.SchemaVersion {
			return known
		}
	}
	return currentRules()
}

func (v rules) coreChecks(level Level) []CheckID {
	var ids []CheckID
	for _, l := range Levels()[:level.rank()] {
		ids = append(ids, v.checks[l]...)
	}
	return ids
}

func (v rules) isCore(id CheckID) bool { return slices.Contains(v.coreChecks(LevelScaleToZero), id) }

func (v rules) shortfalls(r *Report, level Level) []string { return v.shortfallsOf(v, r, level) }

func (v rules) claim(r *Report) Claim { return v.claimOf(v, r) }

// earnedLevel is the highest that has no shortfall, and none below it.
func (v rules) earnedLevel(r *Report) ClaimLevel {
	earned := ClaimNone
	for _, level := range Levels()[:r.RequestedLevel.rank()] {
		if len(v.shortfalls(r, level)) > 0 {
			break
		}
		earned = level.Claim()
	}
	return earned
}

func (v rules) passed(r *Report) bool {
	return v.earnedLevel(r).Reaches(r.RequestedLevel) && r.Run.Error == "" && len(v.beyondLevel(r)) == 0
}

// beyondLevel lists the checks that are no part of the requested level, and still keep the run from passing.
func (v rules) beyondLevel(r *Report) []Check {
	if !v.everyCheckCounts {
		return nil
	}
	ofLevel := v.coreChecks(r.RequestedLevel)
	return slices.DeleteFunc(slices.Clone(r.Checks), func(check Check) bool {
		return !check.WentWrong() || slices.Contains(ofLevel, check.ID)
	})
}

// newStatement says, in in-toto's terms, what r says.
func newStatement(r *Report, reportJSON []byte) (*intoto.Statement, error) {
	v := r.rules()
	return v.statementOf(v, r, reportJSON)
}
