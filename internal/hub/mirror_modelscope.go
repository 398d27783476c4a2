package hub

import "net/http"

// modelScopeBranch is ModelScope's default branch.
const modelScopeBranch = "master"

// modelScopeAnswer is the envelope of all that ModelScope's API says. Its fields have their Go names.
type modelScopeAnswer[T any] struct {
	Code    int
	Success bool
	Data    T
}

type modelScopeRevision struct{ Revision string }

type modelScopeRevisions struct {
	RevisionMap struct{ Branches, Tags []modelScopeRevision }
}

type modelScopeFile struct {
	Name, Path, Type, Revision, Sha256 string
	Size                               int64
}

type modelScopeFiles struct{ Files []modelScopeFile }

func (m mirror) addModelScope(routes *http.ServeMux) {
	api := "GET /api/v1/models/" + m.model.ID
	routes.HandleFunc(api, func(w http.ResponseWriter, _ *http.Request) {
		writeModelScope(w, struct{ Name string }{m.model.ID})
	})
	routes.HandleFunc(api+"/revisions", m.modelScopeRevisions)
	routes.HandleFunc(api+"/repo/files", m.atModelScopeRevision(m.modelScopeFiles))
	routes.HandleFunc(api+"/repo", m.atModelScopeRevision(m.modelScopeFile))
}

func (m mirror) atModelScopeRevision(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if revision := r.FormValue("Revision"); revision != "" && revision != modelScopeBranch &&
			revision != m.model.Revision {
			http.NotFound(w, r)
			return
		}
		next(w, r)
	}
}

// modelScopeRevisions lists the commit as a branch, since clients before 1.38 accept only branches and tags.
func (m mirror) modelScopeRevisions(w http.ResponseWriter, _ *http.Request) {
	var revisions modelScopeRevisions
	revisions.RevisionMap.Branches = []modelScopeRevision{{modelScopeBranch}, {m.model.Revision}}
	revisions.RevisionMap.Tags = []modelScopeRevision{}
	writeModelScope(w, revisions)
}

func (m mirror) modelScopeFiles(w http.ResponseWriter, _ *http.Request) {
	var listing modelScopeFiles
	for _, file := range m.model.Files {
		listing.Files = append(listing.Files, modelScopeFile{
			Name: file.Name, Path: file.Name, Type: "blob", Revision: m.model.Revision, Sha256: file.Checksum, Size: file.Size,
		})
	}
	writeModelScope(w, listing)
}

func (m mirror) modelScopeFile(w http.ResponseWriter, r *http.Request) {
	file, exists := m.file(r.FormValue("FilePath"))
	if !exists {
		http.NotFound(w, r)
		return
	}
	m.send(w, r, file)
}

func writeModelScope[T any](w http.ResponseWriter, data T) {
	writeJSON(w, modelScopeAnswer[T]{Code: http.StatusOK, Success: true, Data: data})
}
