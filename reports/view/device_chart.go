package view

import (
	"fmt"
	"image"
	"math"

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
	// taken holds the device whose mark is in each cell of a grid.
	taken map[image.Point]deviceKey
}

// The marks of different devices keep a cell of the grid between them. For that, one moves by at most mostShifts cells.
const markCell, mostShifts = 4.0, 32

// freeX returns x, or the nearest place towards the panel's middle at which the mark covers no other device's.
func (p *devicePanel) freeX(x, y float64, device deviceKey) float64 {
	shift := math.Copysign(markCell, (plotLeft+plotRight)/2-x)
	cell := image.Pt(int(x/markCell), int(y/markCell))
	for range mostShifts {
		if !p.nearAnother(cell, device) {
			break
		}
		x += shift
		cell.X = int(x / markCell)
	}
	p.taken[cell] = device
	return x
}

func (p *devicePanel) nearAnother(cell image.Point, device deviceKey) bool {
	for x := cell.X - 1; x <= cell.X+1; x++ {
		for y := cell.Y - 1; y <= cell.Y+1; y++ {
			if other, taken := p.taken[image.Pt(x, y)]; taken && other != device {
				return true
			}
		}
	}
	return false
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
	memory := c.nextDevicePanel("Device memory in use, in GiB")
	memoryY := c.addPanel(float64(peakMiB) / 1024)
	load := c.nextDevicePanel("Device load, in percent")
	loadY := c.addPanel(100)

	for _, reading := range readings {
		device := deviceKey{reading.Node, reading.Device}
		title := fmt.Sprintf("%s, %s", device, reading.Moment)
		if reading.Engine != "" {
			title += " (" + reading.Engine + ")"
		}
		draw := func(panel *devicePanel, y float64, value string) {
			path := markPath(reading.Moment, panel.freeX(axis.x(reading.Time), y, device), y)
			panel.Marks = append(panel.Marks, mark{path, reading.Moment, colours[device], title + ": " + value})
		}
		if mib := reading.MemoryUsedMiB; mib != nil {
			draw(&memory, memoryY(float64(*mib)/1024), memoryText(mib))
		}
		if percent := reading.LoadPercent; percent != nil {
			draw(&load, loadY(*percent), loadText(percent))
		}
	}
	c.DevicePanels = []devicePanel{memory, load}
}

func (c *chart) nextDevicePanel(name string) devicePanel {
	return devicePanel{Name: name, NameY: c.nextTop() - nameRise, taken: map[image.Point]deviceKey{}}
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
	return fmt.Sprintf("M%.5g %g%s", x, y, markShapes[moment])
}
