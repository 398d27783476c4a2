package view

import (
	"fmt"

	"github.com/assay-project/assay/reports"
)

// deviceColours is how many colours page.css has for devices. Further devices use them again.
const deviceColours = 6

// markShapes holds the SVG path of each moment's mark, relative to its centre.
var markShapes = map[reports.Moment]string{
	reports.MomentIdle:     "m-4 -4h8v8h-8z",
	reports.MomentQuiet:    "m0 -5l5 9h-10z",
	reports.MomentServing:  "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0z",
	reports.MomentReleased: "m0 -5l5 5l-5 5l-5 -5z",
}

// devicePanel shows one counter. Its marks are not joined, since nothing was read between them.
type devicePanel struct {
	Name  string
	NameY float64
	Marks []mark
}

// mark is one reading of one counter, or an entry of the legend.
type mark struct {
	Path   string
	Moment reports.Moment
	Colour int
	Title  string
}

// addDevicePanels draws memory and load below the panels that the chart already has.
func (c *chart) addDevicePanels(readings []reports.DeviceReading, axis timeAxis) {
	colours := c.addLegend(readings)
	peakMiB := 0
	for _, reading := range readings {
		if reading.MemoryUsedMiB != nil {
			peakMiB = max(peakMiB, *reading.MemoryUsedMiB)
		}
	}
	memory := devicePanel{Name: "Device memory in use, in GiB", NameY: c.nextTop() - nameRise}
	memoryY := c.addPanel(float64(peakMiB) / 1024)
	load := devicePanel{Name: "Device load, in percent", NameY: c.nextTop() - nameRise}
	loadY := c.addPanel(100)

	for _, reading := range readings {
		device := deviceKey{reading.Node, reading.Device}
		title := fmt.Sprintf("%s, %s", device, reading.Moment)
		if reading.Engine != "" {
			title += " (" + reading.Engine + ")"
		}
		at := func(y float64, value string) mark {
			path := markPath(reading.Moment, axis.x(reading.Time), y)
			return mark{path, reading.Moment, colours[device], title + ": " + value}
		}
		if mib := reading.MemoryUsedMiB; mib != nil {
			memory.Marks = append(memory.Marks, at(memoryY(float64(*mib)/1024), memoryText(mib)))
		}
		if percent := reading.LoadPercent; percent != nil {
			load.Marks = append(load.Marks, at(loadY(*percent), loadText(percent)))
		}
	}
	c.DevicePanels = []devicePanel{memory, load}
}

// addLegend names the moments and the devices that were read, and returns the colour of each device.
func (c *chart) addLegend(readings []reports.DeviceReading) map[deviceKey]int {
	colours := map[deviceKey]int{}
	read := map[reports.Moment]bool{}
	for _, reading := range readings {
		read[reading.Moment] = true
		device := deviceKey{reading.Node, reading.Device}
		if _, known := colours[device]; !known {
			colour := len(colours) % deviceColours
			colours[device] = colour
			c.DeviceLegend = append(c.DeviceLegend, mark{Colour: colour, Title: device.String()})
		}
	}
	for _, moment := range reports.Moments() {
		if read[moment] {
			c.MomentLegend = append(c.MomentLegend, mark{Path: markPath(moment, 7, 7), Moment: moment})
		}
	}
	return colours
}

func markPath(moment reports.Moment, x, y float64) string {
	return fmt.Sprintf("M%g %g%s", x, y, markShapes[moment])
}
