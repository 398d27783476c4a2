package accuracy

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/prose"
)

// Model names a set of weights. The hub is no part of the name, so that one reference serves for its copies too.
type Model struct {
	// ID is the name on a hub, such as Qwen/Qwen2.5-0.5B-Instruct.
	ID string `json:"id"`
	// Revision is empty if it is not known.
	Revision string `json:"revision,omitempty"`
}

func (m Model) String() string {
	if m.Revision == "" {
		return m.ID
	}
	return m.ID + " at " + m.Revision
}

// Agrees is false if the two have different IDs, or revisions that are both known and differ.
func (m Model) Agrees(other Model) bool {
	unknown := m.Revision == "" || other.Revision == ""
	return strings.EqualFold(m.ID, other.ID) && (unknown || strings.EqualFold(m.Revision, other.Revision))
}

var (
	// snapshotPath is a model's folder in the cache of Hugging Face's client. An offline vLLM names its model so.
	snapshotPath = regexp.MustCompile(`/models--([^/]+?)--([^/]+)/snapshots/([0-9a-f]{40})/?$`)
	hubID        = regexp.MustCompile(`^\w[\w.-]*/[\w.-]+$`)
)

// Served is a model of a server.
type Served struct {
	// Name is what requests call it.
	Name string
	// Model is what the server tells of its weights. If that is no hub's name, the ID is Name.
	Model Model
}

// OnHub reports whether the server names the model as a hub does, and not by an alias or a file.
func (s Served) OnHub() bool {
	return hubID.MatchString(s.Model.ID) && !strings.HasSuffix(s.Model.ID, ".gguf")
}

// ServedBy lists the models of a server. Its error says that there is none.
func ServedBy(engine probe.Engine) (served []Served, err error) {
	for _, entry := range engine.Models {
		model := Model{ID: entry.ID}
		switch snapshot := snapshotPath.FindStringSubmatch(entry.Root); {
		case snapshot != nil:
			model = Model{ID: snapshot[1] + "/" + snapshot[2], Revision: snapshot[3]}
		case hubID.MatchString(entry.Root):
			model.ID = entry.Root
		}
		served = append(served, Served{Name: entry.ID, Model: model})
	}
	if len(served) == 0 {
		return nil, errors.New("the server lists no model: " + engine.Reason)
	}
	return served, nil
}

// List names the models for a message.
func List(served []Served) string {
	var names []string
	for _, s := range served[:min(len(served), 10)] {
		names = append(names, fmt.Sprintf("%.200q", s.Model))
	}
	return prose.List(names)
}
