package allocation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/dynamic-resource-allocation/cel"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/devices/identity"
)

// Why a cluster has no devices of a class.
var (
	ErrNoDRA   = errors.New("the cluster does not serve resource.k8s.io/v1")
	ErrNoClass = errors.New("the DeviceClass does not exist")
)

// Slices lists the ResourceSlices of each pool's newest generation, which are the only ones that count.
// Its error may be ErrNoDRA.
func Slices(ctx context.Context, cluster *kube.Cluster) ([]resourcev1.ResourceSlice, error) {
	var all resourcev1.ResourceSliceList
	err := cluster.List(ctx, &all)
	if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
		return nil, ErrNoDRA
	}
	type pool struct{ driver, name string }
	newest := map[pool]int64{}
	for _, slice := range all.Items {
		key := pool{slice.Spec.Driver, slice.Spec.Pool.Name}
		newest[key] = max(newest[key], slice.Spec.Pool.Generation)
	}
	return slices.DeleteFunc(all.Items, func(slice resourcev1.ResourceSlice) bool {
		return slice.Spec.Pool.Generation < newest[pool{slice.Spec.Driver, slice.Spec.Pool.Name}]
	}), err
}

// Published is a device that a DRA driver offers.
type Published struct {
	resourcev1.Device
	Driver, Pool string
	// Node is empty for a device that is attached to no single node.
	Node string
}

// deviceID is how a claim refers to a device.
type deviceID struct{ driver, pool, name string }

func (p Published) id() deviceID { return deviceID{p.Driver, p.Pool, p.Name} }

// usable is false if a taint keeps new claims off the device, as after a fault.
func (p Published) usable() bool {
	return !slices.ContainsFunc(p.Taints, func(taint resourcev1.DeviceTaint) bool {
		return taint.Effect == resourcev1.DeviceTaintEffectNoSchedule ||
			taint.Effect == resourcev1.DeviceTaintEffectNoExecute
	})
}

// overlaps reports whether both draw on the same hardware, as a whole GPU and its partitions do.
func (p Published) overlaps(other Published) bool {
	samePool := p.Driver == other.Driver && p.Pool == other.Pool
	return samePool && slices.ContainsFunc(p.ConsumesCounters, func(own resourcev1.DeviceCounterConsumption) bool {
		return slices.ContainsFunc(other.ConsumesCounters, func(theirs resourcev1.DeviceCounterConsumption) bool {
			return own.CounterSet == theirs.CounterSet
		})
	})
}

// OfClass returns the devices on nodes that a DeviceClass selects. Its error may be ErrNoDRA or ErrNoClass.
func OfClass(ctx context.Context, cluster *kube.Cluster, class string) ([]Published, error) {
	selected, _, err := splitByClass(ctx, cluster, class)
	return selected, err
}

// splitByClass returns the devices on nodes that a DeviceClass selects, and those that it does not.
func splitByClass(ctx context.Context, cluster *kube.Cluster, name string) (selected, others []Published, _ error) {
	current, err := Slices(ctx, cluster)
	if err != nil {
		return nil, nil, err
	}
	var class resourcev1.DeviceClass
	err = cluster.Get(ctx, client.ObjectKey{Name: name}, &class)
	if apierrors.IsNotFound(err) {
		return nil, nil, ErrNoClass
	}
	if err != nil {
		return nil, nil, err
	}
	for _, slice := range current {
		for _, device := range slice.Spec.Devices {
			published := Published{device, slice.Spec.Driver, slice.Spec.Pool.Name, identity.NodeOf(slice, device)}
			matches, err := selects(ctx, class, published)
			switch {
			case err != nil:
				return nil, nil, fmt.Errorf("the DeviceClass %s cannot be evaluated for the device %s/%s, "+
					"so the scheduler cannot allocate it either: %w", name, published.Pool, published.Name, err)
			case matches && published.Node != "":
				selected = append(selected, published)
			default:
				others = append(others, published)
			}
		}
	}
	return selected, others, nil
}

// selects evaluates a class's selectors with the scheduler's own library.
func selects(ctx context.Context, class resourcev1.DeviceClass, device Published) (bool, error) {
	for _, selector := range class.Spec.Selectors {
		if selector.CEL == nil {
			return false, errors.New("it has a selector of an unknown kind")
		}
		compiled := expressions().GetOrCompile(selector.CEL.Expression)
		if compiled.Error != nil {
			return false, compiled.Error
		}
		matches, _, err := compiled.DeviceMatches(ctx, cel.Device{
			Driver: device.Driver, AllowMultipleAllocations: device.AllowMultipleAllocations,
			Attributes: device.Attributes, Capacity: device.Capacity,
		})
		if err != nil || !matches {
			return false, err
		}
	}
	return true, nil
}

// expressions is made on first use, since that takes a while and most runs never need it.
var expressions = sync.OnceValue(func() *cel.Cache {
	const mostCached = 32 // as many as a class can have
	return cel.NewCache(mostCached, cel.Features{EnableConsumableCapacity: true, EnableListTypeAttributes: true})
})
