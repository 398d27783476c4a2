package engine_test

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/stub/engine"
)

func TestEachStallComesOnceAndHoldsUpEveryAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		env := map[string]string{engine.EnvTokenDelay: "1s", engine.EnvStalls: "2:15s, 17:15s"}
		config, err := engine.ParseConfig(nil, func(name string) string { return env[name] })
		g.Expect(err).NotTo(HaveOccurred())
		e := engine.New(config)
		timeOf := func(tokens int) time.Duration {
			began := time.Now()
			call(t, e, fmt.Sprintf("%s?tokens=%d", chat, tokens), "{}", 200)
			return time.Since(began)
		}
		g.Expect(timeOf(1)).To(BeZero())
		g.Expect(timeOf(3)).To(Equal(17 * time.Second))
		g.Expect(timeOf(3)).To(Equal(2 * time.Second))

		var long sync.WaitGroup
		long.Go(func() { timeOf(17) })
		time.Sleep(20 * time.Second)
		g.Expect(timeOf(1)).To(Equal(11*time.Second), "the other answer stalls from its 16th second to its 31st")
		long.Wait()
	})
}

func TestStallsAreRefusedUnlessEachHasATokenAndADuration(t *testing.T) {
	for _, list := range []string{"2", "15s", "0:15s", "2:15", "2:-1s", "2:15s,", "2:15s;17:15s"} {
		_, err := engine.ParseStalls(list)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("such as 2:15s,17:15s")), list)
	}
}
