package reports

import (
	"fmt"
	"slices"
	"strings"
)

// Level is how far a run is asked to go. A run at one level also runs the levels below it.
type Level string

// The levels, lowest first.
const (
	LevelRendering   Level = "rendering"
	LevelRuntime     Level = "runtime"
	LevelIntegrated  Level = "integrated"
	LevelScaleToZero Level = "scale-to-zero"
)

// ClaimLevel is how far a run got.
type ClaimLevel string

// The claim of a run that earned nothing, and that of each level.
const (
	ClaimNone        ClaimLevel = "none"
	ClaimRendering   ClaimLevel = "rendering-tested"
	ClaimRuntime     ClaimLevel = "runtime-tested"
	ClaimIntegrated  ClaimLevel = "integrated"
	ClaimScaleToZero ClaimLevel = "scale-to-zero-verified"
)

// Levels returns the levels, lowest first.
func Levels() []Level {
	return []Level{LevelRendering, LevelRuntime, LevelIntegrated, LevelScaleToZero}
}

// claimLevels is indexed by rank.
var claimLevels = []ClaimLevel{ClaimNone, ClaimRendering, ClaimRuntime, ClaimIntegrated, ClaimScaleToZero}

// ParseLevel reads the name of a level, or of the claim that it earns, in any letter case.
// Its error lists the valid levels.
func ParseLevel(name string) (Level, error) {
	trimmed := strings.TrimSpace(name)
	var valid []string
	for _, level := range Levels() {
		if strings.EqualFold(trimmed, string(level)) || strings.EqualFold(trimmed, string(level.Claim())) {
			return level, nil
		}
		valid = append(valid, string(level))
	}
	return "", fmt.Errorf("unknown level %q: the levels are %s", name, strings.Join(valid, ", "))
}

// rank is 1 for the lowest level, and 0 for a value that is no level.
func (l Level) rank() int { return slices.Index(Levels(), l) + 1 }

// Includes reports whether a run at l also runs other.
func (l Level) Includes(other Level) bool { return other.rank() > 0 && l.rank() >= other.rank() }

// Claim returns what a run earns by passing l and every level below it.
func (l Level) Claim() ClaimLevel { return claimLevels[l.rank()] }

// Reaches reports whether c is the claim of level or of one above it.
func (c ClaimLevel) Reaches(level Level) bool {
	return level.rank() > 0 && slices.Index(claimLevels, c) >= level.rank()
}
