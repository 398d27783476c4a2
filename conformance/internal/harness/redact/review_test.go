package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/devices"
)

func builtIn() *devices.Profile {
	profile, err := devices.Select("nvidia-a10", nil)
	if err != nil {
		panic(err)
	}
	return profile
}

func reviewed(input Input, command ...string) *Redactor {
	if input.Profile == nil {
		input.Profile = builtIn()
	}
	input.Profile.Runtime.Spec.Prewarm.Command = command
	r := New()
	r.Review(input)
	return r
}

func TestWhatIsShownOfACommand(t *testing.T) {
	// Words are parted by bars. A command with no second text is shown as it is.
	for _, c := range [][2]string{
		{"vllm|serve|{{.Model.Path}}|--dtype|bfloat16|--max-num-batched-tokens=8192|--swap-space|4GiB|-tp|2"},
		{"python3|-m|sglang.launch_server|--host|0.0.0.0|--chat-template=/etc/chat.jinja|--enable-metrics"},
		{"x|--api-key=$(KEY)|--use-auth=false|--code-revision=7ae557604adf67be50417f59c2c2f167def9a000"},
		{"x|--otlp=http://collector:4317/v1|--listed|Mine:1|Mine:2"},
		{`sh|-ec|export HF_TOKEN="$TOKEN"; exec vllm serve {{ .Model.Path }} --port 8000 "$@"`},
		{"x|--api-key|K1|K2|--port|80", "x|--api-key|X|X|--port|80"},
		{"x|--token=1234|--listed-key=abc|--unknown=word", "x|--token=X|--listed-key=X|--unknown=X"},
		{"x|--dtype|half|stray|-pS3cret", "x|--dtype|half|X|X"},
		{"x|--mode=with a phrase", "x|--mode=X"},
		{"x|{{.Model.Path}}|stray", "x|{{.Model.Path}}|X"},
		{"x|-H|Authorization: Token abc", "x|-H|X"},
		{"env|NGC_TOKEN=abc|HTTP_PROXY=user:pw@host|THREADS=4|run", "env|NGC_TOKEN=X|HTTP_PROXY=X|THREADS=4|run"},
		{"x|--a=https://tok@host/a|--b=https://me:p/w@host", "x|--a=https://X@host/a|--b=https://X@host"},
		{"x|--a=https://host/a?sig=abc&v=2", "x|--a=https://host/a?X"},
		{"x|--log-file=/logs/q8Zr4Lw1Tn7Vx2Kd/out", "x|--log-file=/logs/X/out"},
		{
			`x|--config={"method":"ngram","n":5,"who":"me","auth":{"pin":[12,34]}}`,
			`x|--config={"method":"ngram","n":5,"who":"X","auth":{"pin":[X,X]}}`,
		},
		{`sh|-c|PASSWORD="a b c" run --token 't u' # mine`, `sh|-c|PASSWORD="X" run --token 'X' # X`},
		{"sh|-c|login <<END\nword\nEND", "sh|-c|login <<X\nX"},
		{"python3|-c|import hub; hub.login('word')", "python3|-c|X"},
	} {
		profile := builtIn()
		profile.Public = []string{"LISTED", "--listed-key", ""}
		want := c[1]
		if want == "" {
			want = c[0]
		}
		if got := masked(reviewed(Input{Profile: profile}, strings.Split(c[0], "|")...), c[0]); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOnlyADistinctiveValueIsWithheldAwayFromItsName(t *testing.T) {
	r := reviewed(Input{}, "x", "--db-pass=ready", "--other=tr0ub4dor", "--proxy=http://me:p%40ss-word@host",
		"--salt={{.Service.Name}}-pepper-1")
	for text, want := range map[string]string{
		"the pod is ready":                           "the pod is ready",
		"args: {'db_pass': ['ready']}":               "args: {'db_pass': ['X']}",
		`{\"name\":\"DB_PASS\",\"value\":\"ready\"}`: `{\"name\":\"DB_PASS\",\"value\":\"X\"}`,
		"refused tr0ub4dor and p@ss-word":            "refused X and X",
		"--salt=model-pepper-1":                      "--salt=modelX",
	} {
		if got := masked(r, text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestBuiltInProfilesHaveNothingWithheld(t *testing.T) {
	for _, p := range devices.All() {
		r := New()
		if r.Review(Input{Profile: p}); r.Count() != 0 {
			t.Errorf("%s has values that are withheld", p.Name)
		}
		for _, encode := range []func(any) ([]byte, error){json.Marshal, yaml.Marshal} {
			text, err := encode([]any{p, p.Runtime, p.Service, p.HardwareProfile})
			if got := r.String(string(text)); err != nil || got != string(text) {
				t.Errorf("%s: %v, and\n%s", p.Name, err, got)
			}
		}
	}
}

func TestTheHomeFolderAndNeighboursAreHiddenExceptOnTheConsole(t *testing.T) {
	for _, c := range []struct{ home, text, want string }{
		{"/home/ann/", "/home/ann/go/a.go:1 /home/ann:/home/ann.", "~/go/a.go:1 ~:~."},
		{"/home/ann", "/home/anna /home/ann.b /mnt/home/ann/x", "/home/anna /home/ann.b /mnt~/x"},
		{"/root", `main\n\t/root/go/a.go /proc/1/root/x /rootfs`, `main\n\t~/go/a.go /proc/1/root/x /rootfs`},
		{"/", "/a / b", "/a / b"},
		{"", "had taint {team: red}, taint {nvidia.com/gpu: }", "had taint {X}, taint {nvidia.com/gpu: }"},
		{"", "n1 has the taint team=red:NoSchedule, which", "n1 has the taint X, which"},
		{"", "Preempted by pod red/training on node n1", "Preempted by pod X on node n1"},
	} {
		r := reviewed(Input{Home: c.home})
		if got := masked(r, c.text); got != c.want || r.ForConsole(c.text) != c.text {
			t.Errorf("%q became %q, and %q on the console", c.text, got, r.ForConsole(c.text))
		}
	}
	const inContainer = "--cache-dir=/root/.cache"
	if got := reviewed(Input{Home: "/root"}, "x", inContainer).String(inContainer); got != inContainer {
		t.Errorf("a container's own folder became %q", got)
	}
	if got := reviewed(Input{Home: "/home/ann"}, "x", "/home/ann/models").String("/home/ann/models"); got != "~/models" {
		t.Errorf("a profile's path in the home folder became %q", got)
	}
}
