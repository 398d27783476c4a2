package sample

import "github.com/assay-project/assay/reports"

// Spanning returns Hardware with a second device for each engine. Its name is the first one's with a "b".
func Spanning() *reports.Report {
	r := Hardware()
	seen := &r.Observations
	for i, use := range seen.DeviceUses {
		seen.DeviceUses[i].Devices = append(use.Devices, use.Devices[0]+"b")
	}
	for _, reading := range deviceReadings() {
		reading.Device += "b"
		seen.DeviceReadings = append(seen.DeviceReadings, reading)
	}
	for i, replica := range seen.ServingAtOnce {
		second := replica.Devices[0]
		second.ID, second.Physical = second.ID+"b", second.Physical+"b"
		seen.ServingAtOnce[i].Devices = append(replica.Devices, second)
	}
	return r
}
