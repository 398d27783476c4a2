package hub

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-project/assay/internal/programs"
)

// Model is one commit of a hub's repository, with the files that an engine needs.
type Model struct {
	ID string
	// Revision is the commit. ModelScope names none, so there it is a digest of Files that looks like one.
	Revision string
	Files    []File
	// ModelScopeRevision is the branch or tag of a model from ModelScope. It is empty for one from Hugging Face.
	ModelScopeRevision string
}

// File is pinned by its content.
type File struct {
	Name string
	Size int64
	// Checksum is its SHA-256. For a small file, Hugging Face gives only Git's ID, which is shorter.
	Checksum string
}

// SmolLM2 is the model that the lab's real engines serve: Hugging Face's instruct model of 135 million parameters,
// under the Apache 2.0 licence.
var SmolLM2 = Model{
	ID:       "HuggingFaceTB/SmolLM2-135M-Instruct",
	Revision: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
	Files: []File{
		{"config.json", 861, "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"},
		{"generation_config.json", 132, "87b916edaaab66b3899b9d0dd0752727dff6666686da0504d89ae0a6e055a013"},
		{"merges.txt", 466391, "0b54e8aa4e53d5383e2e4bc635a56b43f9647f7b13832d5d9ecd8f82dac4f510"},
		{"model.safetensors", 269060552, "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"},
		{"special_tokens_map.json", 655, "2b7379f3ae813529281a5c602bc5a11c1d4e0a99107aaa597fe936c1e813ca52"},
		{"tokenizer.json", 2104556, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"},
		{"tokenizer_config.json", 3764, "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"},
		{"vocab.json", 800662, "82b84012e3add4d01d12ba14442026e49b8cbbaead1f79ecf3d919784f82dc79"},
	},
}

// Dir is the model's folder in Assay's cache, whether or not it has been fetched.
func (m Model) Dir() (string, error) {
	cache, err := programs.CacheDir()
	return filepath.Join(cache, "models", strings.ReplaceAll(m.ID, "/", "--"), m.Revision), err
}

// Size is the sum of the files' sizes.
func (m Model) Size() (total int64) {
	for _, file := range m.Files {
		total += file.Size
	}
	return total
}

// Cached reports whether Fetch has nothing left to do.
func (m Model) Cached() bool {
	dir, err := m.Dir()
	if err != nil {
		return false
	}
	for _, file := range m.Files {
		if !file.isIn(dir) {
			return false
		}
	}
	return true
}

// isIn needs no checksum: a file gets its own name only after it has passed that check.
func (f File) isIn(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, f.Name))
	return err == nil && info.Size() == f.Size
}
