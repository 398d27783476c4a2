package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/assay-project/assay/internal/family"
)

// The environment variables that ParseConfig reads.
const (
	EnvListenAddr   = "STUB_LISTEN_ADDR"
	EnvStartupDelay = "STUB_STARTUP_DELAY"
	EnvTokenCount   = "STUB_TOKEN_COUNT"
	EnvTokenDelay   = "STUB_TOKEN_DELAY"
	EnvStalls       = "STUB_STALLS"
	EnvAnswers      = "STUB_ANSWERS"
	EnvFault        = "STUB_FAULT"
	EnvWeights      = "STUB_WEIGHTS"
)

// EnvAllDevices, if true, has the command work on all of its simulated devices, whatever its flags for parallelism say.
const EnvAllDevices = "STUB_ALL_DEVICES"

// Config describes an engine. The zero value is ready at once and answers for any model with one token.
type Config struct {
	// ListenAddr is where the command listens. An Engine is handed its listener.
	ListenAddr string
	// Model is the hub name or path of the weights.
	Model string
	// ServedNames are the model names that requests may use. With none, any name is accepted.
	ServedNames []string
	// MaxModelLen bounds the tokens of one answer; 0 means 32768.
	MaxModelLen int
	// StartupDelay is how long after New the engine answers 503.
	StartupDelay time.Duration
	// TokenCount is the length of an answer that nothing else decides; 0 means 1.
	TokenCount int
	// TokenDelay is the time between two tokens.
	TokenDelay time.Duration
	// Stalls, if set, are further pauses. They are used up, so each engine needs its own.
	Stalls *Stalls
	// Answers maps a prompt to the text that answers it.
	Answers map[string]string
	// Fault is how the engine misbehaves.
	Fault Fault
	// StallOnStop makes Serve end as vLLM 0.25 does on SIGTERM: running requests get no more tokens and no
	// ending, and Serve returns only when their clients have left.
	StallOnStop bool
	// OnToken, if set, is called for each token that is generated.
	OnToken func()
	// Version is the build that /version names.
	Version string
	// Family is the kind of engine to imitate; nil means vLLM.
	Family *family.Family
	// NoMetrics is true if the family's page of metrics was not turned on.
	NoMetrics bool
}

// ParseConfig reads vLLM's command line, with or without a leading "vllm serve", and the STUB_ variables.
// Flags of vLLM that mean nothing to a stub are ignored. --port wins over the port of STUB_LISTEN_ADDR.
func ParseConfig(args []string, getenv func(string) string) (Config, error) {
	c := Config{ListenAddr: getenv(EnvListenAddr), TokenCount: 1, TokenDelay: 50 * time.Millisecond}
	var errs []error
	read := func(name string, parse func(string) error) {
		if value := getenv(name); value != "" {
			if err := parse(value); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	read(EnvStartupDelay, func(v string) (err error) { c.StartupDelay, err = parseDelay(v); return })
	read(EnvTokenDelay, func(v string) (err error) { c.TokenDelay, err = parseDelay(v); return })
	read(EnvStalls, func(v string) (err error) { c.Stalls, err = ParseStalls(v); return })
	read(EnvTokenCount, func(v string) (err error) { c.TokenCount, err = parseCount(v); return })
	read(EnvFault, func(v string) (err error) { c.Fault, err = ParseFault(v); return })
	read(EnvAnswers, func(v string) error {
		if err := json.Unmarshal([]byte(v), &c.Answers); err != nil {
			return fmt.Errorf(`expected JSON such as {"prompt": "answer"}: %w`, err)
		}
		return nil
	})
	read(EnvFamily, func(v string) (err error) { c.Family, err = parseFamily(v); return })
	c.NoMetrics = !c.Imitated().Metrics.Enabled(args, getenv)
	errs = append(errs, c.readArguments(args))
	return c, errors.Join(errs...)
}

func (c *Config) readArguments(args []string) error {
	imitated := c.Imitated()
	for _, word := range []string{imitated.Owner, "serve"} {
		if len(args) > 0 && args[0] == word {
			args = args[1:]
		}
	}
	flags := splitFlags(args)
	if positional := flags[""]; len(positional) > 1 {
		return fmt.Errorf("expected one model before the flags, got %q", positional)
	}
	last := func(names ...string) string {
		for _, name := range names {
			if values := flags[strings.ReplaceAll(strings.TrimPrefix(name, "--"), "_", "-")]; len(values) > 0 {
				return values[len(values)-1]
			}
		}
		return ""
	}
	c.Model = cmp.Or(last(imitated.Flags.Model...), last(""))
	c.ServedNames = flags["served-model-name"]
	// vLLM also takes "auto" and "4k" here, which leave the stub at its default.
	c.MaxModelLen, _ = parseCount(last(imitated.Flags.ContextLength...))
	usual := net.JoinHostPort(cmp.Or(last("host"), imitated.Listen.Host), strconv.Itoa(int(imitated.Listen.Port)))
	host, port, err := net.SplitHostPort(cmp.Or(c.ListenAddr, usual))
	if err != nil {
		return fmt.Errorf("%s: expected HOST:PORT or :PORT: %w", EnvListenAddr, err)
	}
	port = cmp.Or(last("port"), port)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("expected a port from 0 to 65535, got %q", port)
	}
	c.ListenAddr = net.JoinHostPort(host, port)
	return nil
}

// splitFlags groups values under their flag, and those before any flag under "". A repeated flag starts anew.
func splitFlags(args []string) map[string][]string {
	flags, current := map[string][]string{}, ""
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			flags[current] = append(flags[current], arg)
			continue
		}
		name, value, inline := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		current = strings.ReplaceAll(name, "_", "-")
		flags[current] = nil
		if inline {
			flags[current] = []string{value}
		}
	}
	return flags
}

func parseDelay(value string) (time.Duration, error) {
	d, err := time.ParseDuration(value)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("expected a duration such as 50ms or 3s, got %q", value)
	}
	return d, nil
}

func parseCount(value string) (int, error) {
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("expected a whole number of 1 or more, got %q", value)
	}
	return n, nil
}
