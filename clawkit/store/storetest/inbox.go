package storetest

import (
	"fmt"

	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/tool"
)

func (s suite) redeliveryCountsOnce() {
	first := arrival("a", "one")
	first.Letters = []store.Letter{letter(chat("1"), "hello")}
	receipts := s.accept(first, first)
	s.equal("which are fresh", []bool{receipts[0].ID > 0, receipts[1].ID > 0}, []bool{true, false})
	s.ok(s.claim("a").Commit(s.Context(), store.Change{Consumed: []int64{receipts[0].ID}}))
	s.equal("the id after it was answered", s.accept(first)[0].ID, int64(0))
	s.equal("pending", s.pending(), "[]")
	s.equal("letters", texts(s.store.Letters(s.Context(), chat("1"))), "[hello]")

	first.Key = ""
	s.equal("a second arrival without a key is fresh", s.accept(first, first)[1].ID > 0, true)
}

func (s suite) inputsKeepOrderAndContent() {
	full := arrival("b", "naïve 🦞 \x00 '; --")
	full.Input.Agent, full.Input.Owner, full.Input.Tools = "work", true, tool.Policy{{Deny: []string{"write"}}}
	want := *full.Input
	want.ID, want.Session = s.accept(full)[0].ID, "b"
	for i := range store.Page + 1 {
		s.accept(arrival("a", fmt.Sprint(i)))
	}
	s.equal("pending", s.pending(), "[b a]")
	got, err := s.claim("b").Inputs(s.Context())
	s.ok(err)
	s.equal("inputs", got, []store.Input{want})
	got, err = s.store.Waiting(s.Context(), "b")
	s.ok(err)
	s.equal("inputs without a claim", got, []store.Input{want})
	page, err := s.claim("a").Inputs(s.Context())
	s.ok(err)
	s.equal("page size", len(page), store.Page)
	s.equal("first inputs", texts(page[:3], nil), "[0 1 2]")
}

func (s suite) cancelRemovesOnlyEarlierInputs() {
	stop := store.Arrival{Key: "stop", Session: "a", Cancel: func(store.Input) bool { return true }}
	receipts := s.accept(arrival("a", "old"), arrival("b", "other"), stop, arrival("a", "new"))
	s.equal("cancelled", texts(receipts[2].Cancelled, nil), "[old]")
	s.accept(stop)
	s.equal("inputs after the stop came again", texts(s.claim("a").Inputs(s.Context())), "[new]")
	s.equal("pending", s.pending(), "[b a]")

	one := arrival("b", "one")
	one.Input.Run = "r1"
	s.accept(one, store.Arrival{Session: "b", Cancel: func(in store.Input) bool { return in.Run == "r1" }})
	s.equal("inputs after one run is cancelled", texts(s.claim("b").Inputs(s.Context())), "[other]")
}

func (s suite) overheardStartsNoRunAndIsBounded() {
	var last int64
	for _, text := range []string{"1", "2", "3", "4"} {
		a := arrival("a", text)
		a.Keep = 3
		last = s.accept(a)[0].ID
	}
	claim := s.claim("a")
	s.equal("pending", s.pending(), "[]")
	s.equal("inputs", texts(claim.Inputs(s.Context())), "[]")
	s.equal("overheard", texts(claim.Overheard(s.Context())), "[2 3 4]")
	s.ok(claim.Commit(s.Context(), store.Change{Consumed: []int64{last}}))
	s.equal("overheard after one is consumed", texts(claim.Overheard(s.Context())), "[2 3]")
}
