package inventory

import "context"

// DevicesInUse returns the IDs of the devices on which a process computes, as far as the group "id" in the pattern
// of InUse tells. It is empty for a tool that cannot say.
func (t Tool) DevicesInUse(ctx context.Context, run Runner) (ids []string) {
	if t.InUse == nil || t.InUse.Pattern.SubexpIndex("id") < 0 {
		return nil
	}
	output, _ := run(ctx, t.InUse.Command) // a complaint matches no process
	for _, match := range t.InUse.Pattern.FindAllSubmatch(output, -1) {
		ids = append(ids, string(match[t.InUse.Pattern.SubexpIndex("id")]))
	}
	return ids
}
