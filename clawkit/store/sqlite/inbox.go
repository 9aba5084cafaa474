package sqlite

import (
	"context"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

// The states of a row in inputs.
const (
	waiting = iota
	overheard
	parked
)

const (
	unlimited  = -1
	whereInput = ` WHERE state = ? AND session = ? AND id = ?`
)

// Accept implements [store.Inbox].
func (s *Store) Accept(ctx context.Context, arrivals ...store.Arrival) ([]store.Receipt, error) {
	receipts := make([]store.Receipt, len(arrivals))
	err := s.db.write(ctx, func(q *queries) {
		for i, arrival := range arrivals {
			receipts[i] = accept(q, arrival)
		}
	})
	if err != nil {
		return nil, err
	}
	return receipts, nil
}

func accept(q *queries, a store.Arrival) (receipt store.Receipt) {
	fresh, id := q.exec(`INSERT INTO arrivals (key, at) VALUES (nullif(?, ''), ?) ON CONFLICT DO NOTHING`, a.Key, time.Now().Unix())
	if fresh == 0 {
		return receipt
	}
	receipt.ID = id
	if a.Cancel != nil {
		for _, in := range inputs(q, waiting, a.Session, unlimited) {
			if a.Cancel(in) {
				receipt.Cancelled = append(receipt.Cancelled, in)
				q.exec(`DELETE FROM inputs`+whereInput, waiting, a.Session, in.ID)
			}
		}
	}
	if a.Configure != nil {
		configure(q, a.Session, a.Configure)
	}
	if a.Input != nil {
		state := waiting
		if a.Keep > 0 {
			state = overheard
			q.exec(`DELETE FROM inputs WHERE state = ?1 AND session = ?2 AND id <=
				(SELECT id FROM inputs WHERE state = ?1 AND session = ?2 ORDER BY id DESC LIMIT 1 OFFSET ?3)`,
				overheard, a.Session, a.Keep-1)
		}
		q.exec(`INSERT INTO inputs (state, session, id, at, body) VALUES (?, ?, ?, ?, ?)`,
			state, a.Session, id, a.Input.Message.Time.Unix(), q.encode(a.Input))
	}
	for key, value := range a.Values {
		setValue(q, key, value)
	}
	post(q, a.Letters)
	return receipt
}

// Pending implements [store.Inbox].
func (s *Store) Pending(ctx context.Context) (keys []string, err error) {
	err = s.db.read(ctx, func(q *queries) {
		keys = list(q, `SELECT session FROM inputs WHERE state = ? GROUP BY session ORDER BY min(id)`,
			args{waiting}, func(key *string) []any { return []any{key} })
	})
	return keys, err
}

// inputs adds zero to its limit, as SQLite plans a statement anew whenever a bare LIMIT parameter is bound.
func inputs(q *queries, state int, session string, limit int) []store.Input {
	return list(q, `SELECT body, id, session, logged, resumes FROM inputs WHERE state = ? AND session = ? ORDER BY id LIMIT ? + 0`,
		args{state, session, limit}, func(in *store.Input) []any { return []any{body{in}, &in.ID, &in.Session, &in.Logged, &in.Resumes} })
}

// Waiting implements [store.Inbox].
func (s *Store) Waiting(ctx context.Context, session string) (all []store.Input, err error) {
	err = s.db.read(ctx, func(q *queries) { all = inputs(q, waiting, session, store.Page) })
	return all, err
}
