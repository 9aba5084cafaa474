package oldstate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// link is an event's place in the tree that edits and rewinds make of a transcript.
type link struct {
	Type, ID string
	ParentID json.RawMessage // absent in the first format, which is a list; null at a root
	// A "leaf" moves the end of the conversation to TargetID. An event in the AppendMode "side" leaves it where it is.
	TargetID   json.RawMessage
	AppendMode string

	FirstKeptEntryID    string
	FirstKeptEntryIndex *int // in the first format
}

func idOf(text json.RawMessage) (id string) {
	_ = json.Unmarshal(text, &id) // all but a string is none
	return id
}

// jump is an event that does not follow the one before it.
type jump struct {
	at, to int    // numbers of events; to is zero for a root
	toID   string // if set, and found since the last reset, it replaces to
	reset  int
}

// Branch is the way through a transcript that leads to its end. It takes memory
// for each fork and compaction, and none for the events between them.
type Branch struct {
	// Numbers holds the number of each event that was asked for and found.
	Numbers map[string]int
	// Abandoned counts the messages that are not on it, once it has been walked.
	Abandoned int

	transcript Transcript
	spans      [][2]int // first and last number, in order
	kept       map[int]bool
}

// Branch finds the current branch, and the numbers of some events. It tells progress of each piece of the Size.
func (t Transcript) Branch(ctx context.Context, find []string, progress func(int64)) (*Branch, error) {
	b := &Branch{Numbers: map[string]int{}, transcript: t, kept: map[int]bool{}}
	var jumps []jump
	var end jump // where the next event goes on
	var endID, lastID string
	var last int
	recent := newRecent()
	var keptIDs []string
	lookUp := func(id string) { // what is neither recent nor yet to come takes another pass
		b.Numbers[id] = cmp.Or(b.Numbers[id], recent.number(id))
	}
	for _, id := range find {
		b.Numbers[id] = 0
	}
	err := t.links(ctx, progress, func(n int, l link) {
		if number, wanted := b.Numbers[l.ID]; wanted && number == 0 {
			b.Numbers[l.ID] = n
		}
		if l.FirstKeptEntryID != "" {
			keptIDs = append(keptIDs, l.FirstKeptEntryID)
			lookUp(l.FirstKeptEntryID)
		} else if l.FirstKeptEntryIndex != nil {
			b.kept[*l.FirstKeptEntryIndex+1] = true
		}
		from, parent, side := end, idOf(l.ParentID), l.AppendMode == "side"
		if l.Type == "leaf" {
			parent, l.ParentID, side = idOf(l.TargetID), l.TargetID, false
		}
		switch {
		case string(l.ParentID) == "null":
			if end.reset == 0 {
				from = jump{}
			}
		case parent == "" || parent == endID || parent == lastID && !side && l.Type != "leaf":
		default:
			from.toID = parent
			lookUp(parent)
		}
		if from.at = n; from.toID != "" || from.to != last {
			jumps = append(jumps, from)
		}
		if l.Type == "reset" {
			end.reset = n
		}
		if !side {
			end.to, endID = n, l.ID
		}
		last, lastID = n, l.ID
		recent.add(l.ID, n)
	})
	delete(b.Numbers, "")
	missing := func(id string) bool { return id != "" && b.Numbers[id] == 0 }
	if err == nil && (slices.ContainsFunc(keptIDs, missing) || slices.ContainsFunc(jumps, func(j jump) bool { return missing(j.toID) })) {
		err = t.links(ctx, func(int64) {}, func(n int, l link) {
			if number, wanted := b.Numbers[l.ID]; wanted && number == 0 {
				b.Numbers[l.ID] = n
			}
		})
	}
	for _, id := range keptIDs {
		b.kept[b.Numbers[id]] = true
	}
	b.trace(jumps, end.to)
	return b, err
}

// trace walks back from the end. An event whose parent is lost, as to a damaged line, follows the one before it.
func (b *Branch) trace(jumps []jump, end int) {
	for _, j := range slices.Backward(jumps) {
		if j.at > end {
			continue
		}
		b.spans, end = append(b.spans, [2]int{j.at, end}), j.to
		if parent := b.Numbers[j.toID]; parent >= max(j.reset, 1) && parent < j.at {
			end = parent
		}
	}
	b.spans = append(b.spans, [2]int{0, end})
	slices.Reverse(b.spans)
}

// links passes over what is damaged, which Walk reports.
func (t Transcript) links(ctx context.Context, progress func(int64), use func(int, link)) error {
	if t.read == nil {
		return nil
	}
	_ = t.read(ctx, func(r record) error {
		var l link
		if progress(r.size); r.err == nil && decode(r.text, &l) == nil && l.Type != "" && l.Type != "session" {
			use(r.number, l)
		}
		return nil
	})
	return ctx.Err()
}

// Walk gives each event of the branch to use, and returns its first error. Whole is false if the transcript could not be read to its end.
func (b *Branch) Walk(ctx context.Context, progress func(int64), use func(*Event) error) (whole bool, failed error) {
	t, spans, next, damaged := b.transcript, b.spans, 1, false
	if t.read == nil {
		return true, nil
	}
	err := t.read(ctx, func(r record) error {
		progress(r.size)
		e := &Event{Number: r.number, Kept: b.kept[r.number], AfterDamage: damaged}
		if next = r.number + 1; r.err == nil {
			r.err = decode(r.text, e)
		}
		if r.err == nil && (e.Type == "" || (e.Type == "message") == (e.Message.Role == "")) {
			r.err = errors.New("it is no event of a transcript")
		}
		for len(spans) > 0 && spans[0][1] < r.number {
			spans = spans[1:]
		}
		switch damaged = r.err != nil; {
		case damaged:
			t.state.Damaged(fmt.Sprint(t.name, r.number), r.err)
		case len(spans) > 0 && spans[0][0] <= r.number:
			if e.KeepFrom = b.Numbers[e.FirstKeptEntryID]; e.FirstKeptEntryIndex != nil {
				e.KeepFrom = cmp.Or(e.KeepFrom, *e.FirstKeptEntryIndex+1)
			}
			failed = use(e)
		case e.Type == "message":
			b.Abandoned++
		}
		return failed
	})
	if failed = cmp.Or(failed, ctx.Err()); failed == nil && err != nil {
		t.state.Damaged(fmt.Sprint(t.name, next), fmt.Errorf("nothing from here on can be read: %w", err))
	}
	return err == nil, failed
}

// recent knows the numbers of the last few thousand events, which is where nearly all references lead.
type recent struct{ newer, older map[string]int }

func newRecent() *recent { return &recent{newer: map[string]int{}} }

func (r *recent) add(id string, number int) {
	if len(r.newer) >= 4096 {
		r.newer, r.older = map[string]int{}, r.newer
	}
	r.newer[id] = number
}

func (r *recent) number(id string) int { return cmp.Or(r.newer[id], r.older[id]) }
