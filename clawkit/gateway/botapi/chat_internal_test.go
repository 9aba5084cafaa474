package botapi

import (
	"testing"
	"time"
)

// A page may find a run and then wait for its lock while it ends. With that run's last seq and no text,
// a client would skip the event that says how much of the answer is logged, and show the answer twice.
func TestARunThatHasJustEndedIsNotInFlight(t *testing.T) {
	r := &run{id: "r", agentSeq: 3}
	going := r.inFlight()
	if r.ended = time.Now(); going == nil || going.Seq != 3 || r.inFlight() != nil {
		t.Errorf("got %+v, then %+v", going, r.inFlight())
	}
}
