package config

import (
	"strings"
	"testing"
)

func TestNodesAndCordonsAreRefusedWhereTheyMeanNothing(t *testing.T) {
	const top = "scale-to-zero"
	for want, options := range map[string]Options{
		"lab-nodes is 9, expected 1 to 8":   {Level: top, LabNodes: 9},
		"lab-nodes is -1":                   {Level: top, LabNodes: -1},
		"lab-nodes is for the embedded lab": {Level: top, LabNodes: 3, Context: "mine"},
		"only extended.node-drain cordons":  {Level: top, Cordon: true, Context: "mine"},
	} {
		if _, err := Parse(options, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Parse(Options{Level: top, Cordon: true, Extended: true, Context: "mine"}, nil); err != nil {
		t.Errorf("a cordon with the extended checks: %v", err)
	}
}
