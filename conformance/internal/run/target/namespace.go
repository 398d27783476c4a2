package target

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// claimNamespace creates the run's namespace, or takes over a kept one, and pushes what is to become of it.
func (c *cluster) claimNamespace(ctx context.Context, setup Setup, p plan) (err error) {
	name := cmp.Or(c.config.Namespace, "assay-"+setup.RunID)
	var leave func()
	if p.kept != nil {
		setup.Say("taking over the kept namespace " + name)
		c.namespace, leave, err = p.kept.Claim(ctx, c.connection, setup.RunID)
	} else {
		c.namespace, leave, err = tenancy.Claim(ctx, c.connection, name, setup.RunID)
	}
	if err != nil {
		return err
	}

	switch {
	case c.config.Keep:
		setup.Cleanups.Push("keeping the namespace "+name+", which `assay clean` removes", func(ctx context.Context) error {
			leave()
			return tenancy.MarkKept(ctx, c.connection, name, p.pinnedTo)
		})
	case c.inLab != nil:
		leave() // the namespace goes with the lab, where nobody else looks for signs of life
	default:
		setup.Cleanups.Push("removing the namespace "+name, func(ctx context.Context) error {
			leave()
			if err := c.removeNamespace(ctx, setup); err != nil {
				return fmt.Errorf("%w; run `assay clean`", err)
			}
			return nil
		})
	}
	return nil
}

// removeNamespace also removes what runs share, if this was the last of them.
func (c *cluster) removeNamespace(ctx context.Context, setup Setup) error {
	if err := tenancy.Remove(ctx, c.connection, c.namespace); err != nil {
		return err
	}
	return tenancy.RemoveShared(ctx, c.connection, setup.Say)
}

// prepareNamespace readies the namespace for the checks, and returns their environment.
func (c *cluster) prepareNamespace(ctx context.Context, setup Setup, p plan) (env harness.Env, err error) {
	env = harness.Env{
		RunID: setup.RunID, Profile: p.profile, Declared: c.profile.Declared,
		Stack: c.config.Stack, Deploys: c.config.Needs.Stack,
		Cluster: c.connection, Namespace: c.namespace,
		Allocator: allocation.Within(c.namespace.Name, allocation.For(c.connection, p.profile)),
	}
	env.NoDeviceCgroup = c.config.Host
	env.MayCordon = c.inLab != nil || c.config.Cordon
	env.ReadsIdle = slices.ContainsFunc(c.config.Chosen(), func(check harness.Check) bool {
		return check.Uses.Any(harness.UsesIdleReading)
	})
	m := workload.Main(p.profile)
	if err := tenancy.AwaitServiceAccount(ctx, c.connection, c.namespace.Name); err != nil {
		return env, err
	}
	if err := tenancy.AwaitAssignedIDs(ctx, c.connection, c.namespace); err != nil {
		return env, err
	}
	if err := c.copySecrets(ctx, m.Secrets()); err != nil {
		return env, err
	}
	if p.kept != nil {
		env.InheritedClaim, err = c.inheritCache(ctx, setup, p.kept, m)
		if err != nil {
			return env, err
		}
	}
	if err := c.holdNodes(ctx, setup, p); err != nil {
		return env, err
	}
	if c.config.Needs.EnginePod && (c.config.Keep || p.kept != nil) {
		env.EngineClaim = c.claimForEngine(ctx, setup, m)
	}

	nodes, err := env.Allocator.Capacity(ctx, m)
	env.SpareDevices = c.config.Needs.Devices && allocation.Room(nodes, c.namespace.Name, m.Accelerators()) >= 2
	return env, err
}

func (c *cluster) copySecrets(ctx context.Context, names []string) error {
	from := c.config.SecretsFrom
	for _, name := range names {
		var secret corev1.Secret
		if err := c.connection.Get(ctx, client.ObjectKey{Namespace: from, Name: name}, &secret); err != nil {
			return fmt.Errorf("copy the Secret that the profile names from the namespace %s: %w", from, err)
		}
		secret.ObjectMeta = metav1.ObjectMeta{Namespace: c.namespace.Name, Name: name}
		if err := c.connection.Replace(ctx, &secret); err != nil {
			return err
		}
	}
	return nil
}
