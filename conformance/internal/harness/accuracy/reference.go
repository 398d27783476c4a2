package accuracy

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	strictjson "sigs.k8s.io/json"

	"github.com/assay-project/assay/conformance/internal/probe"
)

const (
	// format changes with the fields, with the prompts, or with what is asked for each.
	format       = "assay-reference/1"
	maxFileBytes = 1 << 20
)

// Reference is the answers of an engine that the user trusts.
type Reference struct {
	Format string `json:"format"`
	Model  Model  `json:"model"`
	// Engine is what that engine called itself.
	Engine  string   `json:"engine"`
	Answers []Answer `json:"answers"`
}

// NewReference refuses answers that are too short for any comparison with them to pass.
func NewReference(model Model, engine probe.Engine, answers []Answer) (*Reference, error) {
	name := strings.TrimSpace(engine.Name + " " + engine.Version)
	reference := &Reference{Format: format, Model: model, Engine: name, Answers: answers}
	return reference, reference.validate()
}

// Load reads a file that holds what Encode returned.
func Load(path string) (*Reference, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("reference: %w", err)
	}
	defer file.Close()
	reference, err := Decode(file)
	if err != nil {
		return nil, fmt.Errorf("the reference %s: %w; `assay reference` records one", path, err)
	}
	return reference, nil
}

// Decode reads what Encode returned. A key that is unknown, repeated or in another letter case is an error.
func Decode(r io.Reader) (*Reference, error) {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFileBytes>>20)
	}

	// The format comes first, since another one may have other fields.
	var head struct{ Format string }
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("expected one JSON object: %w", err)
	}
	if head.Format != format {
		return nil, fmt.Errorf("expected the format %s, got %.40q", format, head.Format)
	}
	var reference Reference
	badKeys, err := strictjson.UnmarshalStrict(data, &reference)
	if err != nil {
		return nil, err
	}
	if len(badKeys) > 0 {
		return nil, badKeys[0]
	}
	return &reference, reference.validate()
}

func (r *Reference) validate() error {
	if r.Model.ID == "" {
		return errors.New("it names no model")
	}
	if len(r.Answers) != len(prompts) {
		return fmt.Errorf("expected answers to %d prompts, got %d", len(prompts), len(r.Answers))
	}
	for i, answer := range r.Answers {
		if answer.Prompt != prompts[i] {
			return fmt.Errorf("prompt %d: expected %.40q, got %.40q", i+1, prompts[i], answer.Prompt)
		}
		if err := answer.validate(); err != nil {
			return fmt.Errorf("prompt %d: %w", i+1, err)
		}
	}
	// An honest engine parts from the reference on many prompts, so it needs tokens to spare.
	if steps := Compare(r.Answers, r.Answers).Steps; steps < 2*fewestSteps {
		return fmt.Errorf("expected at least %d tokens of plain text to compare, got %d", 2*fewestSteps, steps)
	}
	return nil
}

// Encode returns the reference as a file holds it.
func (r *Reference) Encode() []byte {
	data, _ := json.MarshalIndent(r, "", " ") // its numbers are valid, so they encode
	return append(data, '\n')
}

// Digest names the reference. It is the SHA-256 of the file, unless an editor has saved that in another layout.
func (r *Reference) Digest() string { return fmt.Sprintf("sha256:%x", sha256.Sum256(r.Encode())) }
