package devices_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
)

func TestOnlyFilesOfOneDeviceCount(t *testing.T) {
	const listing = "/dev/null\n/dev/nvidiactl\n/dev/nvidia-uvm\n/dev/davinci_manager\n/dev/kfd\n/dev/davinci10\r\n" +
		"/dev/davinci2\n/dev/davinci2\nsocket:[12]\n"
	if got := (devices.Inspection{}).Files([]byte(listing)); !slices.Equal(got,
		[]string{"/dev/davinci2", "/dev/davinci10"}) {
		t.Errorf("got %q", got)
	}
}

func TestDeviceFilesGiveTheHostsNumbers(t *testing.T) {
	for name, c := range map[string]struct {
		ids, files, want []string
		named            bool
	}{
		"numbered anew":       {[]string{"0", "1"}, []string{"/dev/davinci2", "/dev/davinci10"}, []string{"2", "10"}, true},
		"a UUID":              {[]string{"GPU-a"}, nil, []string{"GPU-a"}, true},
		"no files":            {[]string{"0"}, nil, []string{"0"}, false},
		"more files than IDs": {[]string{"0"}, []string{"/dev/davinci2", "/dev/davinci3"}, []string{"0"}, false},
		"files of no number":  {[]string{"0"}, []string{"/dev/dri/renderD128"}, []string{"0"}, false},
	} {
		var seen []inventory.Device
		for _, id := range c.ids {
			seen = append(seen, inventory.Device{ID: id})
		}
		named := devices.Inspection{}.Name(seen, c.files)
		hasID := func(device inventory.Device, id string) bool { return device.ID == id }
		if named != c.named || !slices.EqualFunc(seen, c.want, hasID) {
			t.Errorf("%s: named %t, %+v", name, named, seen)
		}
	}
}

func TestAPodMustSeeTheVeryDevicesThatItWasGiven(t *testing.T) {
	profile, err := devices.Select("ascend-910b3", nil)
	if err != nil {
		t.Fatal(err)
	}
	given := identity.Device{ID: "Ascend910-3", Physical: "3", Source: identity.Annotation}
	byItsTool := identity.Device{ID: "3", Physical: "3", Source: identity.Tool}
	for name, c := range map[string]struct {
		given identity.Device
		seen  []inventory.Device
		want  error
	}{
		"its own":               {given, []inventory.Device{{ID: "3"}}, nil},
		"another":               {given, []inventory.Device{{ID: "4"}}, identity.ErrForeign},
		"its own and another":   {given, []inventory.Device{{ID: "3"}, {ID: "4"}}, identity.ErrForeign},
		"none":                  {given, nil, identity.ErrForeign},
		"an ID of no notation":  {given, []inventory.Device{{ID: "npu-3"}}, identity.ErrUnidentified},
		"named by its own tool": {byItsTool, []inventory.Device{{ID: "3"}}, identity.ErrUnidentified},
	} {
		if err := profile.Identity.SeesExactly([]identity.Device{c.given}, c.seen); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
