package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/spf13/cobra"

	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/stack/template"
)

func newStacksCommand() *cobra.Command {
	var export string
	cmd := &cobra.Command{
		Use:   "stacks [STACK...]",
		Short: "List the serving stacks, export one, or check a folder of your own",
		Long: "A stack is what serves the model and scales it. `assay run --stack` takes a name or a folder.\n\n" +
			"With no argument, list the built-in stacks. Given names or folders, check each for mistakes.",
		Example: "  assay stacks --export keda-http ./my-stack\n  assay stacks ./my-stack",
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("export") {
				return exportStack(cmd.OutOrStdout(), export, args)
			}
			return listStacks(cmd.OutOrStdout(), args)
		},
	}
	cmd.Flags().StringVar(&export, "export", "", "write this built-in `stack` into the folder that is the argument")
	return cmd
}

func exportStack(w io.Writer, name string, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("expected one folder, as in `assay stacks --export NAME DIR`, got %q", args)
	}
	own, err := template.Export(name, config.FromHome(args[0]))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "Wrote %s. Reports will call it %s; its stack.yaml has that name.\n", args[0], own)
	return err
}

// listStacks lists the built-in stacks if it is given no names.
func listStacks(w io.Writer, names []string) error {
	own := noctaya.Reference().Name
	if len(names) == 0 {
		names = []string{own}
		for _, folder := range template.BuiltIn() {
			names = append(names, folder.Name)
		}
	}
	table := tablewriter.NewTable(w)
	table.Header("Stack", "What it is", "Note")
	for _, name := range names {
		row := []string{own, "An LLMService of Assay's own operator", "the default"}
		if !strings.EqualFold(name, own) {
			folder, err := template.Select(config.FromHome(name))
			if err != nil {
				return err
			}
			row = []string{folder.Name, folder.Title, ""}
			if folder.NeverRun {
				row[2] = "never run"
			}
		}
		if err := table.Append(cellsAsText(row)); err != nil {
			return fmt.Errorf("listing %s: %w", name, err)
		}
	}
	return table.Render()
}
