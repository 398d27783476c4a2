package inventory

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The parsers.
const (
	ParserNvidiaSMI = "nvidia-smi"
	ParserNPUSMI    = "npu-smi"
	ParserAMDSMI    = "amd-smi"
	ParserRegex     = "regex"
)

// MaxOutputBytes bounds the output that Parse reads.
const MaxOutputBytes = 4 << 20

const maxDevices = 1024

// Tool says how to ask a vendor's tool for its devices and how to read the answer.
type Tool struct {
	// Command is the program and its arguments. No shell is involved.
	Command []string `json:"command"`
	// Parser is ParserNvidiaSMI, ParserNPUSMI, ParserAMDSMI or ParserRegex.
	Parser string `json:"parser"`
	// Patterns drive ParserRegex.
	Patterns Patterns `json:"patterns,omitzero"`
	// Topology, if set, prints how the devices are connected. Its output is kept as evidence.
	Topology []string `json:"topology,omitempty"`
	// InUse, if set, tells a device that some process uses from one that is merely installed.
	InUse *Usage `json:"inUse,omitempty"`
	// Counters, if set, takes the place of the counters that a built-in parser or Patterns would give.
	Counters *Counters `json:"counters,omitempty"`
}

// Usage is a command, and what it prints only while a process uses a device.
// A group named "id" in the pattern captures that device's ID.
type Usage struct {
	Command []string       `json:"command"`
	Pattern *regexp.Regexp `json:"pattern"`
}

// Validate reports the first mistake, starting with the name of its field.
func (t Tool) Validate() error {
	if err := validateCommand(t.Command); err != nil {
		return err
	}
	if t.Counters != nil {
		if err := t.Counters.validate(); err != nil {
			return fmt.Errorf("counters.%w", err)
		}
	}
	switch {
	case t.InUse != nil && (len(t.InUse.Command) == 0 || t.InUse.Command[0] == ""):
		return errors.New("inUse.command: required: the program and its arguments, as a list")
	case t.InUse != nil &&
		(t.InUse.Pattern == nil || t.InUse.Pattern.MatchString("") || t.InUse.Pattern.MatchString("\n")):
		return errors.New("inUse.pattern: expected a pattern that matches a process, and not empty output")
	case t.Parser == ParserRegex:
		return t.Patterns.validate()
	case t.Parser != ParserNvidiaSMI && t.Parser != ParserNPUSMI && t.Parser != ParserAMDSMI:
		return fmt.Errorf("parser: expected %s, %s, %s or %s, got %q",
			ParserNvidiaSMI, ParserNPUSMI, ParserAMDSMI, ParserRegex, t.Parser)
	case t.Patterns != Patterns{}:
		return fmt.Errorf("patterns: only the parser %s reads them", ParserRegex)
	}
	return nil
}

func validateCommand(command []string) error {
	switch {
	case len(command) == 0 || command[0] == "":
		return errors.New("command: required: the program and its arguments, as a list")
	case len(command) == 1 && strings.Contains(command[0], " "):
		return fmt.Errorf("command: no shell splits %q; write [program, argument]", command)
	}
	return nil
}

var (
	simulatedMark  = regexp.MustCompile(`(?i)simulated`)
	terminalEscape = regexp.MustCompile("\x1b\\[[0-9;]*m")
	plainText      = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
)

// Parse reads the tool's output. Output that shows no device, or one device twice, is an error.
// Raw and Simulated are set even then, unless the output is larger than MaxOutputBytes.
func (t Tool) Parse(output []byte) (Inventory, error) {
	if err := t.Validate(); err != nil {
		return Inventory{}, err
	}
	raw, text, err := asText(t.Command[0], output)
	if err != nil {
		return Inventory{}, err
	}
	var found Inventory
	switch t.Parser {
	case ParserNvidiaSMI:
		found, err = parseNvidia(text)
	case ParserNPUSMI:
		found, err = parseNPU(text)
	case ParserAMDSMI:
		found, err = parseAMD(text)
	default:
		found = t.Patterns.parse(text)
	}
	if table, isTable := t.parseDefaultTable(text); isTable && len(found.Devices) == 0 {
		found, err = table, nil
	}
	if err == nil {
		err = found.check(text)
	}
	if err != nil {
		found, err = Inventory{}, fmt.Errorf("reading the output of %s: %w", t.Command[0], err)
	}
	found.Raw, found.Simulated = raw, simulatedMark.MatchString(text)
	return found, err
}

// asText decodes a program's output. Unlike raw, text has plain line ends and spaces, and no colours.
func asText(program string, output []byte) (raw, text string, _ error) {
	if len(output) > MaxOutputBytes {
		return "", "", fmt.Errorf("the output of %s is larger than the limit of %d MiB", program, MaxOutputBytes>>20)
	}
	raw, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(output))
	if err != nil {
		return "", "", fmt.Errorf("the output of %s is not text: %w", program, err)
	}
	return raw, terminalEscape.ReplaceAllString(plainText.Replace(raw), ""), nil
}

var errTooMany = fmt.Errorf("more than the limit of %d devices", maxDevices)

func (found Inventory) check(text string) error {
	switch n := len(found.Devices); {
	case n == 0 && found.Driver != "":
		return fmt.Errorf("it names the driver %q but no device: add the output that lists the devices", found.Driver)
	case n == 0:
		return fmt.Errorf("expected at least one device, in the tool's own layout and unedited, but found none in %q",
			start(text))
	case n > maxDevices:
		return errTooMany
	}
	seen := map[string]bool{}
	for i, device := range found.Devices {
		switch {
		case device.ID == "":
			return fmt.Errorf("device %d has no ID", i+1)
		case device.Product == "":
			return fmt.Errorf("device %s has no product name", device.ID)
		case seen[device.ID]:
			return fmt.Errorf("device %s appears twice: give the output of one run on one host", device.ID)
		}
		seen[device.ID] = true
	}
	return nil
}

// start returns enough of an output to show the tool's own complaint.
func start(text string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}
