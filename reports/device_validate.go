package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// validateDevices refuses uses and readings that the format forbids.
func (o Observations) validateDevices() error {
	if n := len(o.DeviceUses); n > MaxDeviceUses {
		return fmt.Errorf("the report has %d device uses, expected at most %d", n, MaxDeviceUses)
	}
	if n := len(o.DeviceReadings); n > MaxDeviceReadings {
		return fmt.Errorf("the report has %d device readings, expected at most %d", n, MaxDeviceReadings)
	}
	for i, use := range o.DeviceUses {
		if err := use.validate(); err != nil {
			return fmt.Errorf("device use %d has %w", i+1, err)
		}
	}
	for i, reading := range o.DeviceReadings {
		if err := reading.validate(); err != nil {
			return fmt.Errorf("device reading %d has %w", i+1, err)
		}
	}
	return nil
}

func (u DeviceUse) validate() error {
	switch {
	case !slices.Contains(methods(), u.Method):
		return fmt.Errorf("the method %.40q, expected one of %v", u.Method, methods())
	case len(u.Devices) > MaxDevicesInUse:
		return fmt.Errorf("%d devices, expected at most %d", len(u.Devices), MaxDevicesInUse)
	}
	return nil
}

func (r DeviceReading) validate() error {
	switch {
	case !slices.Contains(Moments(), r.Moment):
		return fmt.Errorf("the moment %.40q, expected one of %v", r.Moment, Moments())
	case r.MemoryUsedMiB != nil && *r.MemoryUsedMiB < 0:
		return fmt.Errorf("%d MiB in use, expected 0 or more", *r.MemoryUsedMiB)
	case r.LoadPercent != nil && (*r.LoadPercent < 0 || *r.LoadPercent > 100):
		return fmt.Errorf("a load of %g%%, expected 0 to 100", *r.LoadPercent)
	}
	return nil
}

// refuseVersion2Fields is for a report of version 1. It reads the JSON, since a Report cannot tell an empty field from
// an absent one, and the readers of version 1 refuse both as unknown.
func refuseVersion2Fields(data []byte) error {
	var fields struct {
		Claim        struct{ DeviceProof, DevicesPerReplica json.RawMessage }
		Observations struct{ DeviceUses, DeviceReadings json.RawMessage }
		Measurements json.RawMessage
	}
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	seen := fields.Observations
	hasProof := fields.Claim.DeviceProof != nil || seen.DeviceUses != nil || seen.DeviceReadings != nil
	if hasProof || fields.Claim.DevicesPerReplica != nil || fields.Measurements != nil {
		return errors.New("deviceProof, devicesPerReplica, deviceUses, deviceReadings and measurements " +
			"need schemaVersion 2, and the report has 1")
	}
	return nil
}
