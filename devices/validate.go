package devices

import (
	"errors"
	"fmt"
	"slices"
)

// mistakes collects what is wrong with a folder. Each is put down to the present file.
type mistakes struct {
	file string
	all  []error
}

func (m *mistakes) require(ok bool, field, format string, args ...any) {
	if !ok {
		m.all = append(m.all, fmt.Errorf("%s: %s: %s", m.file, field, fmt.Sprintf(format, args...)))
	}
}

// within records an error that starts with the name of a field of parent.
func (m *mistakes) within(parent string, err error) {
	if err != nil {
		m.all = append(m.all, fmt.Errorf("%s: %s.%w", m.file, parent, err))
	}
}

// keyword records a value that is set, and that the API server would refuse. The rendering level asks no server.
func keyword[T ~string](m *mistakes, field string, got T, valid ...T) {
	m.require(got == "" || slices.Contains(valid, got), field, "expected one of %v, in that letter case, got %q",
		valid, got)
}

func validate(p *Profile, f folder) error {
	m := &mistakes{file: f.path(profileFile)}
	m.profile(p)
	if p.Simulation != nil {
		m.simulation(p)
	}
	m.file = f.path(runtimeFile)
	m.runtime(p)
	m.file = f.path(serviceFile)
	m.service(p.Service, p.Runtime.Name)
	if p.HardwareProfile != nil {
		m.file = f.path(hardwareFile)
		m.hardware(p.HardwareProfile, p.Resource())
	}
	return errors.Join(m.all...)
}
