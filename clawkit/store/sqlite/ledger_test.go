package sqlite

import (
	"math"
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

func TestCostIsSummedPastWhat32BitsCanCount(t *testing.T) {
	s := openAt(t, scratch(t))
	claim, err := s.Claim(t.Context(), "s")
	must(t, err)
	call := store.Call{Usage: llm.Usage{CacheRead: math.MaxInt32}, Cost: new(1.0)}
	must(t, claim.Commit(t.Context(), store.Change{Calls: []store.Call{call, call}}))
	totals, err := s.Spending(t.Context(), store.Query{})
	if must(t, err); totals[0].Cost != 2 || totals[0].Usage.CacheRead != min(2*math.MaxInt32, math.MaxInt) {
		t.Errorf("the total is %+v", totals[0])
	}
}
