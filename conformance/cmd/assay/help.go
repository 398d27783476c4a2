package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const introduction = `Assay is a conformance suite for scale-to-zero LLM serving on Kubernetes. It tests a model on one
kind of accelerator, and writes a signed report.

A run uses the lab unless you name a cluster of your own. The lab is a Kubernetes cluster with simulated
devices, which Assay starts on this host. Only with --host does it have real ones, and so give evidence about hardware.

Every command exits 0 if it succeeded, 1 if something failed or was refused, and 2 if it could not run.`

const firstCommands = `  assay devices
  assay run --level scale-to-zero --device ascend
  assay doctor --device ascend --context my-cluster`

// addGroup adds commands that the help lists under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// plainHelp wraps the flags' help, and has it show the suite's switches as it shows any other.
func plainHelp(root *cobra.Command) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 120 "))
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.NoOptDefVal == "true" {
				flag.Value = switchValue{flag.Value}
			}
		})
	}
}

// switchValue says that a flag is a switch. For a flag of the standard library, pflag would print its Go type.
type switchValue struct{ pflag.Value }

func (switchValue) Type() string { return "bool" }
