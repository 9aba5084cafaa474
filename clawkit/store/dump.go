package store

import (
	"context"
	"errors"
	"iter"
	"time"
)

// Portable is a store whose whole content can be copied out and in, in flat memory.
// Backups are made of it, and it is the way from one kind of database to another.
type Portable interface {
	// Dump yields everything as it was at one moment, and holds up no writer meanwhile.
	// It leaves out what only running processes need, such as claims. An error is the last thing yielded.
	Dump(ctx context.Context) iter.Seq2[Record, error]
	// Load replaces everything with the records, which it reads once. If they yield an error, or anything else
	// fails, the store is as it was. No bot may run on the store: one that can tell returns [ErrInUse].
	Load(ctx context.Context, records iter.Seq2[Record, error]) error
}

// Errors of [Portable.Load].
var (
	ErrInUse       = errors.New("store: a gateway is running on this database; stop it first")
	ErrEmptyRecord = errors.New("store: a record is empty")
)

// Record is one item of a dump, and has one field set. They come in the order of these fields,
// and letters and calls oldest first. Its JSON form is in every backup, so later releases must read it.
type Record struct {
	Arrival *ArrivalRecord `json:"arrival,omitempty"`
	// LastID is the highest [Receipt.ID] so far, which later ones must exceed. A store that has given none leaves it out.
	LastID  int64          `json:"lastID,omitempty"`
	Input   *InputRecord   `json:"input,omitempty"`
	Session *SessionRecord `json:"session,omitempty"`
	Entry   *EntryRecord   `json:"entry,omitempty"`
	Letter  *LetterRecord  `json:"letter,omitempty"`
	Pairing *Pairing       `json:"pairing,omitempty"`
	Value   *ValueRecord   `json:"value,omitempty"`
	Call    *Call          `json:"call,omitempty"`
}

// ArrivalRecord is an [Arrival.Key] that has been seen. Time counts to the second.
type ArrivalRecord struct {
	Key  string    `json:"key"`
	Time time.Time `json:"time"`
}

// InputRecord is an input, with what its JSON form leaves out. It waits, unless it is Overheard or Parked.
type InputRecord struct {
	ID        int64  `json:"id"`
	Session   string `json:"session"`
	Overheard bool   `json:"overheard,omitempty"`
	Parked    bool   `json:"parked,omitempty"`
	Logged    bool   `json:"logged,omitempty"`
	Resumes   int    `json:"resumes,omitempty"`
	Body      Input  `json:"body"`
}

// SessionRecord is a session, with what its JSON form leaves out.
type SessionRecord struct {
	Key      string   `json:"key"`
	Settings Settings `json:"settings,omitzero"`
	Body     Session  `json:"body"`
}

// EntryRecord is the entry of one number in a session's log.
type EntryRecord struct {
	Session string `json:"session"`
	Number  int64  `json:"number"`
	Body    Entry  `json:"body"`
}

// LetterRecord is a letter, which gets a new id when it is loaded.
type LetterRecord struct {
	// Dead is why it was buried, and nil while it waits.
	Dead *string `json:"dead,omitempty"`
	Body Letter  `json:"body"`
}

// ValueRecord is one of the [Values].
type ValueRecord struct {
	Key   string `json:"key"`
	Value []byte `json:"value"`
}
