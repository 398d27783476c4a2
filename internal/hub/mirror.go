package hub

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// mirror serves one model. Its revision is also the head of each hub's default branch.
type mirror struct {
	model Model
	dir   string
}

// Mirror serves a model's files from dir, in both hubs' protocols, as far as their clients need to download it.
func Mirror(model Model, dir string) http.Handler {
	m := mirror{model, dir}
	routes := http.NewServeMux()
	m.addHuggingFace(routes)
	m.addModelScope(routes)
	return routes
}

func (m mirror) file(name string) (File, bool) {
	i := slices.IndexFunc(m.model.Files, func(f File) bool { return f.Name == name })
	if i < 0 {
		return File{}, false
	}
	return m.model.Files[i], true
}

// send answers with a file, or with the range of it that was asked for.
func (m mirror) send(w http.ResponseWriter, r *http.Request, file File) {
	content, err := os.Open(filepath.Join(m.dir, file.Name))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer content.Close()
	w.Header().Set("ETag", `"`+file.Checksum+`"`)
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, file.Name, time.Time{}, content)
}

func writeJSON[T any](w http.ResponseWriter, body T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // it fails only when the client has left
}
