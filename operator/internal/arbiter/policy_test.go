package arbiter

import (
	"strings"
	"testing"
	"time"
)

func TestOnlyListedNamespacesShareAGroup(t *testing.T) {
	policy, err := NewPolicy([]string{"a, b", "c,d"}, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	for pair, want := range map[[2]string]bool{
		{"a", "b"}: true, {"c", "d"}: true, {"e", "e"}: true, {"a", "c"}: false, {"a", "e"}: false, {"e", "f"}: false,
	} {
		if got := policy.groupOf(pair[0]) == policy.groupOf(pair[1]); got != want {
			t.Errorf("%v in one group: got %t, want %t", pair, got, want)
		}
	}
}

func TestABadPolicyIsRefusedWithItsCause(t *testing.T) {
	for _, c := range []struct {
		groups []string
		slice  time.Duration
		want   string
	}{
		{[]string{"a,Team_B"}, 0, `"Team_B" is not one`},
		{[]string{"a,"}, 0, `"" is not one`},
		{[]string{"a,b", "b,c"}, 0, "the namespace b in both"},
		{nil, -time.Second, "--time-slice is -1s"},
	} {
		if _, err := NewPolicy(c.groups, c.slice, nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v, %s: got %v, want %q", c.groups, c.slice, err, c.want)
		}
	}
}
