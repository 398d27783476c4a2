package folder

import (
	"fmt"
	"os"

	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/internal/reporting/input"
)

// ProfileFile is where a report keeps the device profile that it ran with.
const ProfileFile = "evidence/manifests/profile.yaml"

const maxDocument = 1 << 20

// Values returns each value of a YAML file in a report's folder by its path, such as "limits.ready" or "args[0]".
// No claim rests on these, so a file that is missing or malformed is no error: it gives nil.
func Values(dir, name string) map[string]string {
	root, err := os.OpenRoot(input.FromHome(dir))
	if err != nil {
		return nil
	}
	defer root.Close()
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxDocument {
		return nil
	}
	data, err := root.ReadFile(name)
	var document map[string]any
	if err != nil || yaml.Unmarshal(data, &document) != nil {
		return nil
	}
	values := map[string]string{}
	for key, value := range document {
		flatten(values, key, value)
	}
	return values
}

func flatten(values map[string]string, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			flatten(values, path+"."+key, inner)
		}
	case []any:
		for i, inner := range value {
			flatten(values, fmt.Sprintf("%s[%d]", path, i), inner)
		}
	default:
		values[path] = fmt.Sprint(value)
	}
}
