package postgres

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Session implements [store.Sessions].
func (s *Store) Session(ctx context.Context, key string) (state store.Session, err error) {
	err = s.db.read(ctx, func(q *queries) { readSession(q, key, &state) })
	return state, err
}

func readSession(q *queries, key string, state *store.Session) {
	*state = store.Session{Key: key}
	q.row(`SELECT body, settings FROM sessions WHERE key = $1`, args{key}, body{state}, body{&state.Settings})
}

// Log implements [store.Sessions].
func (s *Store) Log(ctx context.Context, key string, from, to int64) (entries []store.Entry, err error) {
	err = s.db.read(ctx, func(q *queries) {
		list(q, &entries, `SELECT body FROM entries WHERE session = $1 AND seq >= $2 AND seq < $3 ORDER BY seq`,
			args{key, from, to}, func(e *store.Entry) []any { return []any{body{e}} })
	})
	return entries, err
}

// List implements [store.Sessions].
func (s *Store) List(ctx context.Context) (all []store.Session, err error) {
	err = s.db.read(ctx, func(q *queries) {
		list(q, &all, `SELECT key, body, settings FROM sessions`, nil, func(s *store.Session) []any { return []any{&s.Key, body{s}, body{&s.Settings}} })
	})
	return slices.DeleteFunc(all, func(s store.Session) bool { return !s.Exists() }), err
}

func configure(q *queries, key string, change func(*store.Settings)) {
	var settings store.Settings
	q.row(`SELECT settings FROM sessions WHERE key = $1`, args{key}, body{&settings})
	q.flush()
	change(&settings)
	q.exec(`INSERT INTO sessions (key, settings) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET settings = $2`, key, body{settings})
}

// Claim implements [store.Sessions]. The claim outlasts an outage of the server, as each commit checks it there.
func (s *Store) Claim(ctx context.Context, key string) (store.Claim, error) {
	c := &claim{key: key}
	var err error
	if c.hold, err = s.take(ctx, sessionHold+key, func(q *queries) { readSession(q, key, &c.state) }); err != nil {
		return nil, err
	}
	return c, nil
}

type claim struct {
	*hold
	key     string
	state   store.Session
	unheard int64 // the stamp of a commit whose outcome is not known
}

func (c *claim) Session() store.Session { return c.state }

func (c *claim) Inputs(ctx context.Context) ([]store.Input, error) {
	return c.store.Waiting(ctx, c.key)
}

func (c *claim) Overheard(ctx context.Context) ([]store.Input, error) {
	return c.store.inputs(ctx, overheard, c.key, unlimited)
}

func (c *claim) Commit(ctx context.Context, change store.Change) error {
	if c.ctx.Err() != nil {
		return store.ErrClaimLost
	}
	next, again := c.state.After(change), c.unheard != 0
	if !again {
		c.unheard = newToken()
	}
	err := c.store.db.read(ctx, func(q *queries) {
		queues := queuesOf(change.Letters, change.Arrivals)
		if change.Erase || len(change.Consumed)+len(change.Logged)+len(change.Resumes)+len(change.Parked) > 1 {
			queues = append(queues, c.key) // or it could cross with a change of the settings, or a cancel
		}
		q.lockQueues(queues)
		q.exec(`SELECT fence($1, $2)`, c.name, c.token)
		if again {
			var last int64
			q.row(`SELECT stamp FROM sessions WHERE key = $1`, args{c.key}, &last)
			if q.flush(); last == c.unheard {
				return
			}
		}
		again = true
		c.apply(q, change, next)
	})
	if err == nil {
		c.state, c.unheard = next, 0
	}
	return err
}

func (c *claim) apply(q *queries, change store.Change, next store.Session) {
	q.exec(`INSERT INTO sessions (key, stamp, body) VALUES ($1, $2, $3) ON CONFLICT (key) DO UPDATE SET stamp = $2, body = $3`, c.key, c.unheard, body{next})
	if change.Erase {
		q.exec(`DELETE FROM entries WHERE session = $1`, c.key)
		q.exec(`UPDATE sessions SET settings = '{}' WHERE key = $1`, c.key)
	}
	for i, entry := range change.Entries {
		addEntry(q, c.key, c.state.End+int64(i), entry)
	}
	post(q, change.Letters)
	accept(q, change.Arrivals)
	for _, id := range change.Consumed {
		q.exec(`DELETE FROM inputs WHERE state IN ($1, $2) AND session = $3 AND id = $4`, waiting, overheard, c.key, id)
	}
	for _, id := range change.Logged {
		q.exec(`UPDATE inputs SET logged = true`+whereInput, waiting, c.key, id)
	}
	for id, resumes := range change.Resumes {
		q.exec(`UPDATE inputs SET resumes = $4`+whereInput, waiting, c.key, id, resumes)
	}
	for _, id := range change.Parked {
		q.exec(`UPDATE inputs SET state = $4`+whereInput, waiting, c.key, id, parked)
	}
	for _, call := range change.Calls { // last, as others wait for the same sums
		addCall(q, call)
		addToSums(q, call)
	}
}

func addEntry(q *queries, session string, number int64, entry store.Entry) {
	q.exec(`INSERT INTO entries VALUES ($1, $2, $3)`, session, number, body{entry})
}

func newToken() int64 { return rand.Int64() | 1 }
