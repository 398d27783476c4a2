package family

import (
	"fmt"
	"net"
	"regexp"
	"slices"
)

var imitation = regexp.MustCompile(`(?i)(^|[^a-z])(stub|fake|mock|sim|simulated|simulator)([^a-z]|$)`)

// Imitates reports whether a server's name or version says that it is no real engine.
func Imitates(text string) bool { return imitation.MatchString(text) }

var (
	ownerForm    = regexp.MustCompile(`^[\pL\pN]([\pL\pN ._/-]{0,62}[\pL\pN])?$`)
	pathForm     = regexp.MustCompile(`^/[-A-Za-z0-9._/]*$`)
	metricForm   = regexp.MustCompile(`^[A-Za-z_:][\w:]*$`)
	flagForm     = regexp.MustCompile(`^--?[A-Za-z][\w.-]*$`)
	variableForm = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	switchForm   = regexp.MustCompile(`^(--?[A-Za-z][\w.=-]*|[A-Za-z_]\w*=\S+)$`)
)

// Mistakes lists what is wrong with a description that a user wrote. Each starts with the name of its field.
func (f Family) Mistakes() (mistakes []error) {
	require := func(ok bool, field, want, got string) {
		if !ok {
			mistakes = append(mistakes, fmt.Errorf("%s: expected %s, got %.80q", field, want, got))
		}
	}
	each := func(form *regexp.Regexp, field, want string, values ...string) {
		for _, value := range values {
			require(form.MatchString(value), field, want, value)
		}
	}
	each(ownerForm, "owner", "the engine's owned_by at /v1/models, which is plain text and no pattern", f.Owner)
	require(!Imitates(f.Owner), "owner", "the name of a real engine, not of an imitation", f.Owner)
	_, taken := OwnedBy(f.Owner)
	require(!taken, "owner", "a name that no built-in family has; for one of those, remove this section", f.Owner)
	each(metricForm, "metrics.running", "the name of the gauge of running requests", f.Metrics.Running)

	f = f.WithDefaults()
	if f.Version != (Version{}) {
		each(pathForm, "version.path", "a path such as /version", f.Version.Path)
	}
	require(f.Listen.Host == "" || net.ParseIP(f.Listen.Host) != nil, "listen.host", "an IP address", f.Listen.Host)
	for i, port := range []int32{f.Listen.Port, f.Health.Port, f.Metrics.Port} {
		field := []string{"listen.port", "health.port", "metrics.port"}[i]
		require(port >= 0 && port < 1<<16, field, "a port from 1 to 65535", fmt.Sprint(port))
	}
	each(pathForm, "health.paths", "a path such as /health", f.Health.Paths...)
	each(pathForm, "metrics.path", "a path such as /metrics", f.Metrics.Path)
	each(switchForm, "metrics.enabledBy", "a flag, or a variable as NAME=VALUE", f.Metrics.EnabledBy...)
	names := []string{f.Metrics.Running, f.Metrics.QueueDepth, f.Metrics.KVCacheUtil, f.Metrics.TTFT}
	for i, name := range names[1:] {
		field := []string{"metrics.queueDepth", "metrics.kvCacheUtil", "metrics.ttft"}[i]
		require(metricForm.MatchString(name) && !slices.Contains(names[:i+1], name), field, "a metric of its own", name)
	}
	const flag = "a flag with its dashes, and with no value"
	spellings := slices.Concat(f.Parallelism.Tensor, f.Parallelism.Pipeline, f.Parallelism.Data)
	each(flagForm, "flags", flag, slices.Concat(f.Flags.Model, f.Flags.ContextLength)...)
	each(flagForm, "parallelism", flag, spellings...)
	require(len(spellings) == 0 || f.NeedsParallelFlags(), "parallelism.tensor", "a flag", "")
	each(variableForm, "caches", "a variable's name", f.Caches...)
	each(variableForm, "modelScope", "a variable's name", f.ModelScope)
	return mistakes
}
