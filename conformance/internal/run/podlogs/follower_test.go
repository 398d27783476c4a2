package podlogs

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/assay-project/assay/conformance/internal/harness/evidence"
	"github.com/assay-project/assay/conformance/internal/harness/redact"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// lines returns log lines from to to-1. They come in pairs that share a time, and pairs are 700 ms apart.
func lines(from, to int) string {
	var b strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&b, "%s line %d\n", epoch.Add(time.Duration(i/2)*700*time.Millisecond).Format(time.RFC3339Nano), i)
	}
	return b.String()
}

func since(log string, from time.Time) string {
	var b strings.Builder
	for line := range strings.Lines(log) {
		if !must(time.Parse(time.RFC3339Nano, strings.Fields(line)[0])).Before(from) {
			b.WriteString(line)
		}
	}
	return b.String()
}

func TestReadsCutAnywhereGiveEachLineOnce(t *testing.T) {
	random, log := rand.New(rand.NewPCG(7, 8)), lines(0, 40)
	for range 500 {
		var out strings.Builder
		s := splicer{out: &out}
		for range 6 {
			rest := since(log, s.resumeAt())
			end := []error{io.EOF, io.ErrUnexpectedEOF}[random.IntN(2)]
			_ = s.splice(io.MultiReader(strings.NewReader(rest[:random.IntN(len(rest))]), iotest.ErrReader(end)))
		}
		if err := s.splice(strings.NewReader(since(log, s.resumeAt()))); err != nil {
			t.Fatal(err)
		}
		if s.flush(); out.String() != log {
			t.Fatalf("got\n%s", out.String())
		}
	}
}

func TestLinesOutOfOrderOverlongOrUnfinishedAreKept(t *testing.T) {
	var out strings.Builder
	s := splicer{out: &out}
	stamp := epoch.Add(time.Second).Format(time.RFC3339) + " "
	log := lines(2, 4) + lines(0, 2) + stamp + strings.Repeat("x", 2*maxLine) + "\n" + stamp + "last words"
	for range 2 {
		if err := s.splice(strings.NewReader(log)); err != nil {
			t.Fatal(err)
		}
	}
	s.flush()
	if got := out.String(); !strings.HasPrefix(got, lines(2, 4)+lines(0, 2)) || len(got) > maxLine+9000 ||
		!strings.HasSuffix(got, "x [assay: line truncated]\n"+stamp+"last words\n") {
		t.Errorf("got %.200q ... %q", got, got[len(got)-100:])
	}
}

// cluster serves one pod, and its logs as a kubelet does. It drops every followed stream in the middle of a line.
type cluster struct {
	mu      sync.Mutex // guards logs
	logs    map[string]string
	pod     corev1.Pod
	deleted chan struct{}
}

// removed is what a kubelet sends, with status 200, for a container that it has just removed.
const removed = "unable to retrieve container logs for containerd://c"

func (c *cluster) set(logs map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.logs = logs
}

func (c *cluster) serveLog(w http.ResponseWriter, r *http.Request) {
	query, name := r.URL.Query(), r.URL.Query().Get("container")
	if query.Has("previous") {
		name += " previous"
	}
	c.mu.Lock()
	log, ok := c.logs[name]
	c.mu.Unlock()
	if !ok || !query.Has("timestamps") {
		http.Error(w, "no such log", http.StatusBadRequest)
		return
	}
	if log == removed {
		fmt.Fprint(w, log)
		return
	}
	from, _ := time.Parse(time.RFC3339, query.Get("sinceTime"))
	log = since(log, from)
	if query.Has("follow") && name == "engine" {
		fmt.Fprint(w, log[:len(log)-3])
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}
	fmt.Fprint(w, log)
}

func (c *cluster) servePods(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	query, encoder := r.URL.Query(), json.NewEncoder(w)
	switch {
	case query.Get("labelSelector") != "app=qwen" || query.Has("sendInitialEvents"):
		http.Error(w, "not served", http.StatusBadRequest)
	case !query.Has("watch"):
		_ = encoder.Encode(corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "1"}, Items: []corev1.Pod{c.pod}})
	default:
		w.(http.Flusher).Flush()
		select {
		case <-c.deleted:
			fmt.Fprintf(w, `{"type":"DELETED","object":%s}`, must(json.Marshal(c.pod)))
			w.(http.Flusher).Flush()
		case <-r.Context().Done():
		}
		<-r.Context().Done()
	}
}

func clientFor(t *testing.T, handler http.Handler) kubernetes.Interface {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return must(kubernetes.NewForConfig(&rest.Config{Host: server.URL, QPS: -1}))
}

// follow returns a function that reads a container's file.
func follow(t *testing.T, logs map[string]string, target Target) (*cluster, *Follower, func(string) string) {
	ended, running := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ContainerID: "c"}},
		corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	neverRan := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}
	c := &cluster{logs: logs, deleted: make(chan struct{}), pod: corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "qwen-0", UID: "u"},
		Status: corev1.PodStatus{
			InitContainerStatuses: []corev1.ContainerStatus{{Name: "init", State: ended}},
			ContainerStatuses: []corev1.ContainerStatus{
				{Name: "engine", State: running, LastTerminationState: ended}, {Name: "waiting"},
				{Name: "unpulled", State: neverRan},
			},
		},
	}}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/v1/namespaces/ns/pods", c.servePods)
	mux.HandleFunc("/api/v1/namespaces/ns/pods/qwen-0/log", c.serveLog)
	dir := t.TempDir()
	target.Role, target.Namespace, target.Selector = "backend", "ns", "app=qwen"
	follower := must(Follow(t.Context(), clientFor(t, mux), must(evidence.New(dir, redact.New())), target))
	t.Cleanup(func() { _ = follower.Stop() })
	return c, follower, func(container string) string {
		data, _ := os.ReadFile(filepath.Join(dir, "evidence/logs/backend/qwen-0", container+".log"))
		return string(data)
	}
}

func eventually(t *testing.T, read func(string) string, container, want string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.HasPrefix(read(container),
		want); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s has\n%s\nwant\n%s", container, read(container), want)
		}
	}
}

func TestALogSurvivesDroppedStreamsAndRestarts(t *testing.T) {
	c, follower, read := follow(t,
		map[string]string{"init": lines(0, 2), "engine previous": lines(2, 10), "engine": lines(10, 20)}, Target{})
	eventually(t, read, "engine", lines(2, 19))
	eventually(t, read, "init", lines(0, 2))
	// A restart of which the API says nothing, and lines that only the last read can get whole.
	c.set(map[string]string{"init": removed, "engine previous": lines(10, 30), "engine": lines(30, 40)})
	if err := follower.Stop(); err != nil {
		t.Fatal(err)
	}
	if read("engine") != lines(2, 40) || read("init") != lines(0, 2) || len(follower.paths) != 2 {
		t.Errorf("got %q:\n%s\n%s", follower.paths, read("init"), read("engine"))
	}
}

func TestALogCutShortByDeletionSaysSo(t *testing.T) {
	c, _, read := follow(t, map[string]string{"engine": lines(0, 4)}, Target{})
	eventually(t, read, "engine", lines(0, 3))
	close(c.deleted)
	eventually(t, read, "engine", strings.TrimSuffix(lines(0, 4), " 3\n")+"\n[assay: this log may be incomplete")
	eventually(t, read, "init", "[assay: this log may be incomplete")
}

func TestStopAtOnceStillGetsTheSelectedLines(t *testing.T) {
	_, follower, read := follow(t, map[string]string{"engine": lines(0, 8)}, Target{
		Containers: []string{"engine"}, Since: epoch.Add(1200 * time.Millisecond),
	})
	if err := follower.Stop(); err != nil || read("engine") != lines(4, 8) || len(follower.paths) != 1 {
		t.Errorf("got %v and %q:\n%s", err, follower.paths, read("engine"))
	}
}

func TestLinesAboutOtherTeamsAreLeftOutAndCounted(t *testing.T) {
	foreign := func(line []byte) bool { return strings.Contains(lines(2, 5), string(line)) }
	target := Target{Containers: []string{"engine"}, Foreign: foreign}
	_, follower, read := follow(t, map[string]string{"engine": lines(0, 8)}, target)
	want := lines(0, 2) + lines(5, 8) + "[assay: lines left out because they name other namespaces: 3]\n"
	if err := follower.Stop(); err != nil || read("engine") != want {
		t.Errorf("got %v and\n%s", err, read("engine"))
	}
}

func TestRegisterSecrets(t *testing.T) {
	client := clientFor(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(corev1.SecretList{Items: []corev1.Secret{
			{Data: map[string][]byte{"value": []byte("opaque-value")}},
			{Data: map[string][]byte{corev1.DockerConfigJsonKey: []byte(`{"auths":{"r":{"auth":"bWU6cHVsbC1waHJhc2U="}}}`)}},
			{Type: corev1.SecretTypeServiceAccountToken, Data: map[string][]byte{"namespace": []byte("default")}},
		}})
	}))
	redactor := redact.New()
	must(RegisterSecrets(t.Context(), client, "default", redactor))
	if got := redactor.String("default opaque-value pull-phrase"); !strings.HasPrefix(got, "default ") ||
		strings.Count(got, "REDACTED") != 2 {
		t.Errorf("got %q", got)
	}
}
