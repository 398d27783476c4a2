package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// optionGroups are the titles under which the help lists the options of a run, with the names of each one's flags.
var optionGroups = []struct{ title, names string }{
	{"What to test", "level device stack implementation only skip extended measure samples reference inject"},
	{"Where to run", "host kubeconfig context endpoint simulate simulated-limit namespace secrets-from cordon"},
	{"How to run", "config verbose serial keep keep-going help"},
	{"The report", "out key workaround"},
	{"In place of the profile's", "max-replicas devices-per-replica allocation scaler-mode hub-endpoint weights"},
	{"Images", "operator-image gateway-image stub-image image-mirror pull-secret"},
	{"The lab", "engine engine-image lab-nodes lab-devices candidate keda-images"},
}

// groupOptions has a command's help list its flags by optionGroups.
func groupOptions(cmd *cobra.Command) {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		usage := fmt.Sprintf("Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		for _, group := range optionGroups {
			flags := pflag.NewFlagSet(group.title, pflag.ContinueOnError)
			flags.SortFlags = false
			for name := range strings.FieldsSeq(group.names) {
				if flag := cmd.Flags().Lookup(name); flag != nil {
					flags.AddFlag(flag)
				}
			}
			usage += fmt.Sprintf("\n%s:\n%s", group.title, flags.FlagUsagesWrapped(120))
		}
		_, err := fmt.Fprint(cmd.OutOrStderr(), usage)
		return err
	})
}
