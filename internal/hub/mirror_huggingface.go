package hub

import "net/http"

// huggingFaceModel is a repository at one revision.
type huggingFaceModel struct {
	ID       string               `json:"id"`
	Commit   string               `json:"sha"`
	Siblings []huggingFaceSibling `json:"siblings"`
}

type huggingFaceSibling struct {
	Name string `json:"rfilename"`
}

type huggingFaceEntry struct {
	Type string `json:"type"`
	Path string `json:"path"`
	Size int64  `json:"size"`
	OID  string `json:"oid"`
	// LFS is set for a large file, whose OID is only that of a pointer to it.
	LFS struct {
		OID string `json:"oid"`
	} `json:"lfs,omitzero"`
}

func (m mirror) addHuggingFace(routes *http.ServeMux) {
	api := "GET /api/models/" + m.model.ID
	routes.HandleFunc(api, m.huggingFaceModel)
	routes.HandleFunc(api+"/revision/{revision}", m.atHuggingFaceRevision(m.huggingFaceModel))
	routes.HandleFunc(api+"/tree/{revision}", m.atHuggingFaceRevision(m.huggingFaceTree))
	routes.HandleFunc("GET /"+m.model.ID+"/resolve/{revision}/{name...}", m.atHuggingFaceRevision(m.huggingFaceFile))
}

func (m mirror) atHuggingFaceRevision(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if revision := r.PathValue("revision"); revision != "main" && revision != m.model.Revision {
			huggingFaceNotFound(w, "RevisionNotFound")
			return
		}
		w.Header().Set("X-Repo-Commit", m.model.Revision)
		next(w, r)
	}
}

func (m mirror) huggingFaceModel(w http.ResponseWriter, _ *http.Request) {
	model := huggingFaceModel{ID: m.model.ID, Commit: m.model.Revision}
	for _, file := range m.model.Files {
		model.Siblings = append(model.Siblings, huggingFaceSibling{file.Name})
	}
	writeJSON(w, model)
}

func (m mirror) huggingFaceTree(w http.ResponseWriter, _ *http.Request) {
	var entries []huggingFaceEntry
	for _, file := range m.model.Files {
		entries = append(entries, huggingFaceEntry{Type: "file", Path: file.Name, Size: file.Size, OID: file.Checksum})
	}
	writeJSON(w, entries)
}

func (m mirror) huggingFaceFile(w http.ResponseWriter, r *http.Request) {
	file, exists := m.file(r.PathValue("name"))
	if !exists {
		huggingFaceNotFound(w, "EntryNotFound")
		return
	}
	m.send(w, r, file)
}

// huggingFaceNotFound gives the code by which the client tells an optional file that is absent from a failure.
func huggingFaceNotFound(w http.ResponseWriter, code string) {
	w.Header().Set("X-Error-Code", code)
	http.Error(w, code, http.StatusNotFound)
}
