package machine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/assay-project/assay/devices/inventory"
)

// root is this machine's. Tests have another.
var root = "/"

// deviceName finds the name under /dev in a uevent file of sysfs.
var deviceName = regexp.MustCompile(`(?m)^DEVNAME=(.+)$`)

// filesOf returns the files that belong to one device alone. It is empty if the profile does not say which they are.
func (m *Machine) filesOf(device inventory.Device) ([]string, error) {
	fill := strings.NewReplacer("{id}", device.ID, "{bus}", strings.ToLower(device.BusID))
	var patterns []string
	for _, pattern := range m.Profile.Host.DeviceFiles {
		patterns = append(patterns, fill.Replace(pattern))
	}
	files, err := expand(patterns)
	if err == nil && len(patterns) > 0 && len(files) == 0 {
		err = fmt.Errorf("the device %s has no file at %s", device.ID, strings.Join(patterns, " or "))
	}
	return files, err
}

// expand returns the files that some patterns stand for. Its error names those without a wildcard that are missing.
func expand(patterns []string) (files []string, err error) {
	var missing []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(root, pattern)) // a profile's patterns are valid
		if len(matches) == 0 && !strings.ContainsAny(pattern, "*?[") {
			missing = append(missing, pattern)
		}
		for _, match := range matches {
			if file := deviceFile(match); file != "" && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	if len(missing) > 0 {
		err = fmt.Errorf("this machine lacks %s", strings.Join(missing, " and "))
	}
	return files, err
}

// deviceFile returns the file that a folder of sysfs stands for, or "" if there is none. Any other path is itself.
func deviceFile(path string) string {
	if !strings.HasPrefix(path, filepath.Join(root, "sys")+"/") {
		return path
	}
	event, _ := os.ReadFile(filepath.Join(path, "uevent"))
	if name := deviceName.FindSubmatch(event); name != nil {
		return filepath.Join(root, "dev", string(name[1]))
	}
	return ""
}

// checkAccess returns nil if the user may open each file. It opens none, since that may wake or reserve a device.
func checkAccess(files []string) error {
	for _, file := range files {
		if err := unix.Access(file, unix.R_OK|unix.W_OK); errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("you may not open %s; %s", file, accessRemedy(file))
		}
	}
	return nil
}

func accessRemedy(file string) string {
	const groupMay = 0o060
	var stat unix.Stat_t
	if err := unix.Stat(file, &stat); err != nil || stat.Mode&groupMay != groupMay || stat.Gid == 0 {
		return "run this as root"
	}
	group := strconv.Itoa(int(stat.Gid))
	if known, err := user.LookupGroupId(group); err == nil {
		group = known.Name
	}
	return fmt.Sprintf("it needs the group %s, so run `sudo usermod -aG %[1]s $USER` and log in again", group)
}
