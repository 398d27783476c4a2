package main

import (
	"strings"
	"testing"
)

func TestAFlagMayHaveOneDash(t *testing.T) {
	for typed, want := range map[string]string{
		"run -level=runtime -device ascend -keep -simulate": "run --level=runtime --device ascend --keep --simulate",
		"run --workaround -keep -h":                         "run --workaround -keep -h",
		"run -levels=2":                                     "run -levels=2",
		"lab up -dir here":                                  "lab up --dir here",
		"verify -key k -- -json":                            "verify --key k -- -json",
	} {
		if got := strings.Join(withTwoDashes(newRootCommand(), strings.Fields(typed)), " "); got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}
