package movein

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/compaction"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// cursor is how far one of OpenClaw's sessions has come into one of ours. It is committed with the entries.
type cursor struct {
	// Transcript, Event and Number name the last event that was taken.
	Transcript, Event string
	Number            int
	// End is where the log ended after it.
	End int64
	// Own holds the parts of the log, from and to, that were written here. The model must not lose sight of them.
	Own [][2]int64 `json:",omitempty"`
}

// log appends to one session.
type log struct {
	*mover
	key, cursorKey string
	cursor         cursor
	guest          string // whose share of a main session it gets, as "channel:id"
	// stored is the session's End in the store, and state is the session after the pending entries.
	stored  int64
	state   store.Session
	pending []store.Entry
	// entries and messages count all of the session's that have been offered, in an earlier run too.
	entries, messages int
	begun             bool
}

// mark is a place in a log, as its counts.
type mark struct{ entries, messages int }

func (m *mover) openLog(ctx context.Context, key, cursorKey string, at cursor) (*log, error) {
	state, err := m.db.Session(ctx, key)
	l := &log{mover: m, key: key, cursorKey: cursorKey, cursor: at, stored: state.End, state: state}
	if state.End < at.End { // it has been erased since
		l.cursor.End, l.cursor.Own = 0, nil
	}
	return l, err
}

// add takes an entry, unless an earlier run has.
func (l *log) add(entry store.Entry, at cursor, taken bool) {
	if l.entries++; entry.Message.Role != "" {
		l.messages++
	}
	if taken {
		return
	}
	if from := max(l.cursor.End, l.state.Start); !l.begun && from < l.state.End {
		l.cursor.Own = append(l.cursor.Own, [2]int64{from, l.state.End})
		if l.cursor.Transcript == "" { // the old conversation came first, and a log only grows
			l.put(store.Entry{Time: entry.Time, Reset: true})
		}
	}
	l.put(entry)
	l.begun, l.cursor.Transcript, l.cursor.Event, l.cursor.Number, l.cursor.End = true, at.Transcript, at.Event, at.Number, l.state.End
}

func (l *log) put(entry store.Entry) {
	l.pending = append(l.pending, entry)
	l.state = l.state.After(store.Change{Entries: l.pending[len(l.pending)-1:]})
}

// checkpoint returns the entry after which the model sees a summary, and the messages since a mark.
func (l *log) checkpoint(at time.Time, summary string, from mark) store.Entry {
	return store.Entry{Time: at, Checkpoint: &compaction.Checkpoint{Summary: summary, Keep: l.messages - from.messages},
		KeepFrom: max(l.state.End-int64(l.entries-from.entries), l.state.Start)}
}

func (l *log) flush(ctx context.Context) error {
	entries, stored := l.pending, l.stored
	if l.pending, l.stored = nil, l.state.End; len(entries) == 0 || l.dry {
		return nil
	}
	claim, err := l.db.Claim(ctx, l.key)
	if err != nil {
		return fmt.Errorf("the session %s: %w", l.key, err)
	}
	defer claim.Release()
	if claim.Session().End != stored {
		return fmt.Errorf("the session %s: %w", l.key, store.ErrClaimLost)
	}
	value, _ := json.Marshal(l.cursor) // of strings and numbers
	return claim.Commit(ctx, store.Change{Entries: entries, Arrivals: []store.Arrival{{Values: map[string][]byte{l.cursorKey: value}}}})
}

// finish repeats what was said here and is now out of sight, so that it follows the imported conversation.
func (l *log) finish(ctx context.Context) error {
	own, start := l.cursor.Own, l.state.Start
	l.cursor.Own = nil
	for _, span := range own {
		if span[0] >= start {
			continue
		}
		entries, err := l.db.Log(ctx, l.key, span[0], span[1])
		if err != nil {
			return err
		}
		for _, entry := range repeatable(entries) {
			l.put(entry)
		}
	}
	return l.flush(ctx)
}

// repeatable turns the last checkpoint among entries into a message at their head, as it would hide all before it.
func repeatable(entries []store.Entry) []store.Entry {
	var head []store.Entry
	for _, entry := range entries {
		if entry.Checkpoint != nil {
			head = nil
			for _, summary := range (compaction.History{Checkpoint: *entry.Checkpoint}).View(0) {
				head = []store.Entry{{Time: entries[0].Time, Message: llm.Message{Role: llm.User, Text: summary.Text}}}
			}
		}
	}
	return append(head, slices.DeleteFunc(entries, func(e store.Entry) bool { return e.Checkpoint != nil || e.Reset })...)
}
