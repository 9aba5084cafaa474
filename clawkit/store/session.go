package store

import (
	"cmp"
	"context"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/compaction"
	"github.com/clawkit-go/openclaw/clawkit/llm"
)

// Sessions holds conversations, each an append-only log.
type Sessions interface {
	// Session describes a session. One that has never been written is empty.
	Session(ctx context.Context, key string) (Session, error)
	// List describes every session that exists, in no order.
	List(ctx context.Context) ([]Session, error)
	// Log returns a session's entries from number from up to, and without, number to.
	Log(ctx context.Context, key string, from, to int64) ([]Entry, error)
	// Claim makes the caller a session's only writer, or returns [ErrClaimed].
	Claim(ctx context.Context, key string) (Claim, error)
}

// Claim is the right to run one session. One goroutine uses it.
type Claim interface {
	// Session is the state after the last commit. Its settings may be out of date.
	Session() Session
	// Inputs returns the oldest [Page] of inputs that wait or are being run.
	Inputs(ctx context.Context) ([]Input, error)
	// Overheard returns the session's overheard messages, oldest first.
	Overheard(ctx context.Context) ([]Input, error)
	// Commit applies all of a change or none. It returns [ErrClaimLost] once
	// the claim is released or someone else has written the session. After another
	// error the outcome may be unknown: commit the same change again, and it counts once.
	Commit(ctx context.Context, change Change) error
	Release()
}

// Session is the state of one conversation.
type Session struct {
	Key      string   `json:"-"`
	Settings Settings `json:"-"`
	// Began is the number of the first entry since the last reset, and Created is when that was.
	Began   int64     `json:"began,omitempty"`
	Created time.Time `json:"created,omitzero"`
	// The entries numbered from Start up to End are what the model is shown.
	// End is the number that the next entry will get.
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Tokens is the size of the last model call, if the provider reported it.
	Tokens  int       `json:"tokens,omitempty"`
	Updated time.Time `json:"updated,omitzero"`
	// Heard is what Updated was before the errands that the log ends with, and otherwise zero.
	Heard time.Time `json:"heard,omitzero"`
	// Chat is where the owner last wrote in it, and Direct whether that is a direct chat.
	Chat   channel.Address `json:"chat,omitzero"`
	Direct bool            `json:"direct,omitempty"`
}

// Descends reports whether a session is ancestor itself, or a sub-agent below it.
func Descends(ctx context.Context, sessions Sessions, key, ancestor string) (bool, error) {
	for key != "" && key != ancestor {
		state, err := sessions.Session(ctx, key)
		if err != nil {
			return false, err
		}
		key = state.Settings.Parent
	}
	return key != "", nil
}

// Exists reports whether the session has a log or settings.
func (s Session) Exists() bool { return s.End > 0 || s.Settings != Settings{} }

// Entry is one line of a session's log.
type Entry struct {
	// Number is its place in the log, from 0, and Files names those that came with it. Both are
	// for showing it: a store neither keeps nor sets them.
	Number int64    `json:"-"`
	Files  []string `json:"-"`

	Time    time.Time   `json:"time"`
	Message llm.Message `json:"message,omitzero"`
	// Reset marks a fresh start: the model sees nothing before it.
	Reset bool `json:"reset,omitempty"`
	// Errand marks an entry that no person's message has led to.
	Errand bool `json:"errand,omitempty"`
	// Withhold is the number of messages just before it whose content the model is no longer shown.
	Withhold int `json:"withhold,omitempty"`
	// Checkpoint marks a compaction, after which the model sees nothing before entry KeepFrom.
	Checkpoint *compaction.Checkpoint `json:"checkpoint,omitempty"`
	KeepFrom   int64                  `json:"keepFrom,omitempty"`
}

// Change is one step of a run. Ids of inputs that are gone are ignored.
type Change struct {
	// Erase deletes the session's log and settings. It goes with no Entries.
	Erase   bool
	Entries []Entry
	Letters []Letter
	Calls   []Call
	// Chat, if set, becomes the session's, with Direct.
	Chat   channel.Address
	Direct bool
	// Arrivals are messages for other sessions.
	Arrivals []Arrival

	Logged   []int64 // inputs whose message is among Entries
	Consumed []int64 // inputs and overheard messages that are finished with
	Parked   []int64 // inputs that are kept but never offered again
	Resumes  map[int64]int
}

// After returns the session's state once a change is committed.
func (s Session) After(change Change) Session {
	if change.Erase {
		return Session{Key: s.Key}
	}
	if change.Chat.Channel != "" {
		s.Chat, s.Direct = change.Chat, change.Direct
	}
	for _, entry := range change.Entries {
		if s.Heard = cmp.Or(s.Heard, s.Updated); !entry.Errand {
			s.Heard = time.Time{}
		}
		if s.End == 0 || entry.Reset {
			s.Created = entry.Time
		}
		s.End++
		s.Updated = entry.Time
		if tokens := entry.Message.Usage.Total(); tokens > 0 {
			s.Tokens = tokens
		}
		if entry.Reset {
			s.Began, s.Start, s.Tokens = s.End, s.End, 0
		}
		if entry.Checkpoint != nil {
			s.Start, s.Tokens = entry.KeepFrom, 0
		}
	}
	return s
}
