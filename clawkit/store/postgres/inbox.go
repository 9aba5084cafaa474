package postgres

import (
	"context"
	"maps"
	"slices"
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
	unlimited    = 1 << 30
	whereInput   = ` WHERE state = $1 AND session = $2 AND id = $3`
	inputColumns = `body, id, session, logged, resumes`
)

// Accept implements [store.Inbox].
func (s *Store) Accept(ctx context.Context, arrivals ...store.Arrival) (receipts []store.Receipt, err error) {
	err = s.db.write(ctx, func(q *queries) {
		q.lockQueues(queuesOf(nil, arrivals))
		receipts = accept(q, arrivals)
	})
	if err != nil {
		return nil, err
	}
	return receipts, nil
}

// queuesOf names the sessions and chats that a commit writes to.
func queuesOf(letters []store.Letter, arrivals []store.Arrival) (names []string) {
	for _, letter := range letters {
		names = append(names, holdOfChat(letter.To))
	}
	for _, a := range arrivals {
		if names = append(names, queuesOf(a.Letters, nil)...); a.Session != "" {
			names = append(names, a.Session)
		}
	}
	return names
}

func accept(q *queries, arrivals []store.Arrival) []store.Receipt {
	receipts := make([]store.Receipt, len(arrivals))
	for i, a := range arrivals {
		q.row(`INSERT INTO arrivals (key, at) VALUES (nullif($1::bytea, ''), $2) ON CONFLICT DO NOTHING RETURNING id`, args{a.Key, time.Now().Unix()}, &receipts[i].ID)
	}
	if slices.ContainsFunc(arrivals, func(a store.Arrival) bool { return a.Key != "" || a.Input != nil }) {
		q.flush() // for the ids, and to know the duplicates
	}
	for i, a := range arrivals {
		if a.Key != "" && receipts[i].ID == 0 {
			continue
		}
		if a.Cancel != nil {
			receipts[i].Cancelled = cancel(q, a.Session, a.Cancel)
		}
		if a.Configure != nil {
			configure(q, a.Session, a.Configure)
		}
		if a.Input != nil {
			state := waiting
			if a.Keep > 0 {
				state = overheard
				q.exec(`DELETE FROM inputs WHERE state = $1 AND session = $2 AND id <=
					(SELECT id FROM inputs WHERE state = $1 AND session = $2 ORDER BY id DESC LIMIT 1 OFFSET $3)`, overheard, a.Session, a.Keep-1)
			}
			q.exec(`INSERT INTO inputs (state, session, id, at, body) VALUES ($1, $2, $3, $4, $5)`,
				state, a.Session, receipts[i].ID, a.Input.Message.Time.Unix(), body{a.Input})
		}
		for _, key := range slices.Sorted(maps.Keys(a.Values)) { // in order, against deadlock
			setValue(q, key, a.Values[key])
		}
		post(q, a.Letters)
	}
	return receipts
}

// cancel locks the inputs, so that none is both answered and reported as cancelled.
func cancel(q *queries, session string, meant func(store.Input) bool) (cancelled []store.Input) {
	var all []store.Input
	list(q, &all, `SELECT `+inputColumns+` FROM inputs WHERE state = $1 AND session = $2 ORDER BY id FOR UPDATE`, args{waiting, session}, inputFields)
	q.flush()
	for _, in := range all {
		if meant(in) {
			cancelled = append(cancelled, in)
			q.exec(`DELETE FROM inputs`+whereInput, waiting, session, in.ID)
		}
	}
	return cancelled
}

// Pending implements [store.Inbox].
func (s *Store) Pending(ctx context.Context) (keys []string, err error) {
	err = s.db.read(ctx, func(q *queries) {
		list(q, &keys, `SELECT session FROM inputs WHERE state = $1 GROUP BY session ORDER BY min(id)`, args{waiting}, itself)
	})
	return keys, err
}

// Waiting implements [store.Inbox].
func (s *Store) Waiting(ctx context.Context, session string) ([]store.Input, error) {
	return s.inputs(ctx, waiting, session, store.Page)
}

// Head implements [store.Shared].
func (s *Store) Head(ctx context.Context, session string) (head store.Head, err error) {
	err = s.db.read(ctx, func(q *queries) {
		head = store.Head{}
		q.row(`SELECT `+inputColumns+`, replica IS NOT NULL, replica IS NULL AND name IS NOT NULL FROM inputs LEFT JOIN holds ON name = $3
			WHERE state = $1 AND session = $2 ORDER BY id LIMIT 1`, args{waiting, session, sessionHold + session}, append(inputFields(&head.Input), &head.Claimed, &head.Abandoned)...)
	})
	return head, err
}

func (s *Store) inputs(ctx context.Context, state int, session string, limit int) (all []store.Input, err error) {
	err = s.db.read(ctx, func(q *queries) {
		list(q, &all, `SELECT `+inputColumns+` FROM inputs WHERE state = $1 AND session = $2 ORDER BY id LIMIT $3`, args{state, session, limit}, inputFields)
	})
	return all, err
}

func inputFields(in *store.Input) []any {
	return []any{body{in}, &in.ID, &in.Session, &in.Logged, &in.Resumes}
}

func itself[T any](column *T) []any { return []any{column} }
