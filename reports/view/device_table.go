package view

import (
	"fmt"
	"slices"

	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports"
)

const notRead = "not read"

// deviceKey identifies a device within a report.
type deviceKey struct{ node, device string }

func (k deviceKey) String() string {
	if k.node == "" {
		return k.device
	}
	return k.device + " on " + k.node
}

// peaks are the highest counters that were read while one engine generated on one device. One that was not is nil.
type peaks struct {
	memory *int
	load   *float64
}

type engineOnDevice struct {
	engine string
	deviceKey
}

// deviceProofTable has a row for each device of each use, and a column of reasons if any use has one.
func deviceProofTable(r *reports.Report) text.Table {
	seen := r.Observations
	table := text.Table{
		Header: []string{"Engine", "Device", "Method", "Idle memory", "Peak memory", "Peak load", "After release"},
	}
	hasReasons := slices.ContainsFunc(seen.DeviceUses, func(use reports.DeviceUse) bool { return use.Reason != "" })
	if hasReasons {
		table.Header = append(table.Header, "Reason")
	}
	idleOf := seen.IdleReadings()
	serving := servingPeaks(seen.DeviceReadings)
	released := lastReleased(seen.DeviceReadings)
	for _, use := range seen.DeviceUses {
		add := func(device string, counters ...string) {
			row := append([]string{use.Engine, device, string(use.Method)}, counters...)
			if hasReasons {
				row = append(row, use.Reason)
			}
			table.Add(row...)
		}
		if len(use.Devices) == 0 {
			add("unknown", notRead, notRead, notRead, notRead)
		}
		for _, device := range use.Devices {
			key := deviceKey{use.Node, device}
			peak := serving[engineOnDevice{use.Engine, key}]
			add(key.String()+simulatedSuffix(r), idleText(idleOf(use.Node, device)),
				memoryText(peak.memory), loadText(peak.load), memoryText(released[key].MemoryUsedMiB))
		}
	}
	return table
}

func servingPeaks(readings []reports.DeviceReading) map[engineOnDevice]peaks {
	all := map[engineOnDevice]peaks{}
	for _, reading := range readings {
		if reading.Moment == reports.MomentServing {
			key := engineOnDevice{reading.Engine, deviceKey{reading.Node, reading.Device}}
			peak := all[key]
			all[key] = peaks{higher(peak.memory, reading.MemoryUsedMiB), higher(peak.load, reading.LoadPercent)}
		}
	}
	return all
}

func higher[T int | float64](a, b *T) *T {
	if a == nil || b != nil && *b > *a {
		return b
	}
	return a
}

// lastReleased returns the latest reading of each device's memory after a release.
func lastReleased(readings []reports.DeviceReading) map[deviceKey]reports.DeviceReading {
	last := map[deviceKey]reports.DeviceReading{}
	for _, reading := range readings {
		key := deviceKey{reading.Node, reading.Device}
		counts := reading.Moment == reports.MomentReleased && reading.MemoryUsedMiB != nil
		if counts && !reading.Time.Before(last[key].Time) {
			last[key] = reading
		}
	}
	return last
}

func idleText(idle *reports.DeviceReading, own bool) string {
	switch {
	case idle == nil:
		return notRead
	case own:
		return memoryText(idle.MemoryUsedMiB)
	}
	return memoryText(idle.MemoryUsedMiB) + " (another device)"
}

func memoryText(mib *int) string {
	if mib == nil {
		return notRead
	}
	return fmt.Sprintf("%d MiB", *mib)
}

func loadText(percent *float64) string {
	if percent == nil {
		return notRead
	}
	return fmt.Sprintf("%.3g%%", *percent)
}
