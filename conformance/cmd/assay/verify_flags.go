package main

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/assay-project/assay/reports"
)

// keyFlag is --key of the commands that verify reports.
type keyFlag []string

func (k *keyFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(k), "key", nil,
		"trusted public key: a PEM `file`, env://NAME or a KMS URI; may be repeated")
}

func (k keyFlag) load() ([]*reports.PublicKey, error) {
	if len(k) == 0 {
		return nil, errors.New(
			"--key is required: the signer's public key, which you got from the signer and not from the report")
	}
	return k.loadIfGiven()
}

func (k keyFlag) loadIfGiven() ([]*reports.PublicKey, error) {
	keys := make([]*reports.PublicKey, len(k))
	for i, ref := range k {
		var err error
		if keys[i], err = reports.LoadPublicKey(ref); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// formatFlags choose how a command that reads reports prints its result.
type formatFlags struct{ json, markdown bool }

type textWriter interface{ WriteText(io.Writer) error }

type markdownWriter interface{ WriteMarkdown(io.Writer) error }

func (f *formatFlags) registerJSON(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
}

func (f *formatFlags) register(cmd *cobra.Command) {
	f.registerJSON(cmd)
	cmd.Flags().BoolVar(&f.markdown, "markdown", false, "print Markdown")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
}

func (f *formatFlags) write(w io.Writer, result textWriter) error {
	if f.json {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	}
	if page, ok := result.(markdownWriter); ok && f.markdown {
		return page.WriteMarkdown(w)
	}
	return result.WriteText(w)
}
