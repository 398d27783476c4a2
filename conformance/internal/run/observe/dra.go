package observe

import (
	"context"

	resourcev1 "k8s.io/api/resource/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// keepPublished saves the DeviceClass and the driver's ResourceSlices, from which the devices got their names.
// What cannot be read is left out, since the checks that needed it say so.
func (o *Observer) keepPublished(ctx context.Context) {
	var class resourcev1.DeviceClass
	if o.env.Cluster.Get(ctx, client.ObjectKey{Name: o.env.Profile.DeviceClass()}, &class) == nil {
		class.ManagedFields = nil
		o.keeper.KeepYAML(&class, "cluster", "deviceclass.yaml")
	}
	var list resourcev1.ResourceSliceList
	ofDriver := client.MatchingFields{resourcev1.ResourceSliceSelectorDriver: o.env.Profile.Identity.DRADriver}
	if o.env.Cluster.List(ctx, &list, ofDriver) != nil {
		return
	}
	for i := range list.Items {
		list.Items[i].ManagedFields = nil
	}
	o.keeper.KeepYAML(&list, "cluster", "resourceslices.yaml")
}
