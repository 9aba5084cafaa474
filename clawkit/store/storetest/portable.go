package storetest

import (
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// RunPortable holds a store to [store.Portable]. Open returns a new, empty one, which implements it.
func RunPortable(t *testing.T, open func(*testing.T) store.Store) {
	for name, test := range map[string]func(from, to suite){
		"LoadReplacesAllWithTheDump": loadReplacesAllWithTheDump,
		"FailedLoadChangesNothing":   failedLoadChangesNothing,
		"DumpIsOneMoment":            dumpIsOneMoment,
	} {
		t.Run(name, func(t *testing.T) {
			from := open(t)
			Fill(t, from)
			test(suite{t, from}, suite{t, open(t)})
		})
	}
}

// Fill gives an empty store every kind of [store.Record].
func Fill(t *testing.T, empty store.Store) {
	s, ctx := suite{t, empty}, t.Context()
	heard, keyless := arrival("s", "overheard"), arrival("other", "keyless")
	heard.Keep, keyless.Key = 5, ""
	ids := s.accept(arrival("s", "answered"), arrival("s", "poison"), arrival("s", "running"), arrival("s", "waiting"), heard, keyless,
		store.Arrival{Session: "s", Configure: func(s *store.Settings) { s.Model = "maker/model" }},
		store.Arrival{Session: "settings only", Configure: func(s *store.Settings) { s.Label = "Café" }})
	claim := s.claim("s")
	s.ok(claim.Commit(ctx, store.Change{
		Consumed: []int64{ids[0].ID}, Parked: []int64{ids[1].ID}, Logged: []int64{ids[2].ID}, Resumes: map[int64]int{ids[2].ID: 2},
		Entries: []store.Entry{entry("answered"), {Time: moment(), Reset: true}, entry("nul \x00 <b> 🦞"), entry("running")},
		Letters: []store.Letter{letter(chat("a"), "buried"), letter(chat("a"), "second"), letter(chat("b"), "elsewhere"), letter(chat("a"), "last")},
		Calls: []store.Call{
			{Time: moment(), Day: "2026-01-02", Agent: "main", Session: "s", Sender: "app:1", Model: "maker/model",
				Usage: llm.Usage{Input: 1, Output: 2, CacheRead: 3, CacheWrite: 4}, Cost: new(0.125)},
			{Time: moment().Add(time.Millisecond), Day: "2026-01-02", Agent: "main", Session: "s", Model: "unpriced", Estimated: true}},
		Chat: chat("a"), Direct: true,
	}))
	claim.Release()
	letters, err := empty.Letters(ctx, chat("a"))
	s.ok(err)
	s.ok(empty.Bury(ctx, letters[0].ID, "blocked"))
	s.ok(empty.SavePairing(ctx, store.Pairing{Sender: store.Sender{Channel: "app", Account: "default", ID: "1"}, Chat: "a", Code: "ABCD2345", Requested: moment(), Approved: true}))
	s.ok(empty.SetValue(ctx, "binary", []byte{0, 0xff, '\n'}))
}

func (s suite) portable() store.Portable { return s.store.(store.Portable) }

// dump returns the records as JSON, and calls during after each.
func (s suite) dump(during func()) (lines []string) {
	for record, err := range s.portable().Dump(s.Context()) {
		s.ok(err)
		line, err := json.Marshal(record)
		s.ok(err)
		lines = append(lines, string(line))
		during()
	}
	return lines
}

func (s suite) sortedDump() []string { return slices.Sorted(slices.Values(s.dump(func() {}))) }

// replay yields the records of a dump, and then last, if there is one.
func replay(lines []string, last error) iter.Seq2[store.Record, error] {
	return func(yield func(store.Record, error) bool) {
		for _, line := range lines {
			var record store.Record
			if err := json.Unmarshal([]byte(line), &record); !yield(record, err) {
				return
			}
		}
		if last != nil {
			yield(store.Record{}, last)
		}
	}
}

func loadReplacesAllWithTheDump(from, to suite) {
	ctx := to.Context()
	to.equal("the dump of an empty store", len(to.sortedDump()), 0)
	Fill(to.T, to.store)
	to.ok(to.store.SetValue(ctx, "replaced", []byte("x")))
	to.ok(to.portable().Load(ctx, replay(from.dump(func() {}), nil)))
	// Dump is not its own witness.
	to.equal("health", to.health(), store.Health{Parked: 1, Unsent: 3, Dead: 1, LastDead: "blocked"})
	to.equal("letters", texts(to.store.Letters(ctx, chat("a"))), "[second last]")
	for what, read := range map[string]func(store.Store) (any, error){
		"pending":  func(s store.Store) (any, error) { return s.Pending(ctx) },
		"session":  func(s store.Store) (any, error) { return s.Session(ctx, "s") },
		"settings": func(s store.Store) (any, error) { return s.Session(ctx, "settings only") },
		"log":      func(s store.Store) (any, error) { return s.Log(ctx, "s", 0, 9) },
		"pairings": func(s store.Store) (any, error) { return s.Pairings(ctx) },
		"values":   func(s store.Store) (any, error) { return s.ValuesUnder(ctx, "") },
		"spending": func(s store.Store) (any, error) { return s.Spending(ctx, store.Query{By: store.ByModel}) },
	} {
		got, err := read(to.store)
		to.ok(err)
		want, err := read(from.store)
		to.ok(err)
		to.equal(what, got, want)
	}
	to.equal("the second dump", to.sortedDump(), from.sortedDump())

	claim := to.claim("s")
	got, err := claim.Inputs(ctx)
	to.ok(err)
	want, err := from.claim("s").Inputs(ctx)
	to.ok(err)
	to.equal("inputs", got, want)
	to.equal("overheard", texts(claim.Overheard(ctx)), "[overheard]")
	to.ok(claim.Commit(ctx, store.Change{Entries: []store.Entry{entry("next")}, Letters: []store.Letter{letter(chat("a"), "next")}}))
	to.equal("letters after a commit", texts(to.store.Letters(ctx, chat("a"))), "[second last next]")
	receipts := to.accept(arrival("s", "answered"), arrival("s", "new"))
	to.equal("the id of a redelivery", receipts[0].ID, int64(0))
	to.equal("ids go on rising", receipts[1].ID > want[1].ID+4, true) // Fill has four arrivals after that input
}

func failedLoadChangesNothing(from, to suite) {
	to.accept(arrival("kept", "kept"))
	before, lines, cut := to.sortedDump(), from.dump(func() {}), errors.New("cut short")
	to.equal("the error is the records'", errors.Is(to.portable().Load(to.Context(), replay(lines, cut)), cut), true)
	to.equal("an empty record is refused", errors.Is(to.portable().Load(to.Context(), replay(append(lines, "{}"), nil)), store.ErrEmptyRecord), true)
	to.equal("the store", to.sortedDump(), before)
}

func dumpIsOneMoment(s, _ suite) {
	for _, err := range s.portable().Dump(s.Context()) {
		s.ok(err)
		break // which must leave nothing open
	}
	before := s.sortedDump()
	during := s.dump(func() {
		s.accept(store.Arrival{Session: "late", Input: &store.Input{}, Letters: []store.Letter{letter(chat("a"), "late")}, Values: map[string][]byte{"late": {1}}})
	})
	s.equal("a dump beside a writer", slices.Sorted(slices.Values(during)), before)
}
