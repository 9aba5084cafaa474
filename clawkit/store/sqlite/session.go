package sqlite

import (
	"context"
	"slices"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Session implements [store.Sessions].
func (s *Store) Session(ctx context.Context, key string) (store.Session, error) {
	c := claim{store: s, key: key}
	err := c.load(ctx)
	return c.state, err
}

// Log implements [store.Sessions].
func (s *Store) Log(ctx context.Context, key string, from, to int64) (entries []store.Entry, err error) {
	err = s.db.read(ctx, func(q *queries) {
		entries = list(q, `SELECT body FROM entries WHERE session = ? AND seq >= ? AND seq < ? ORDER BY seq`,
			args{key, from, to}, func(e *store.Entry) []any { return []any{body{e}} })
	})
	return entries, err
}

// List implements [store.Sessions].
func (s *Store) List(ctx context.Context) (all []store.Session, err error) {
	err = s.db.read(ctx, func(q *queries) {
		all = list(q, `SELECT key, body, settings FROM sessions`, nil,
			func(s *store.Session) []any { return []any{&s.Key, body{s}, body{&s.Settings}} })
	})
	return slices.DeleteFunc(all, func(s store.Session) bool { return !s.Exists() }), err
}

func configure(q *queries, key string, change func(*store.Settings)) {
	var settings store.Settings
	q.row(`SELECT settings FROM sessions WHERE key = ?`, args{key}, body{&settings})
	change(&settings)
	q.exec(`INSERT INTO sessions (key, settings) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET settings = ?2`, key, q.encode(settings))
}

// Claim implements [store.Sessions]. It writes nothing, so a run starts without
// a sync. Other processes are kept out at each commit, by the session's version.
func (s *Store) Claim(ctx context.Context, key string) (store.Claim, error) {
	c := &claim{store: s, key: key}
	if _, held := s.claimed.LoadOrStore(key, c); held {
		return nil, store.ErrClaimed
	}
	if err := c.load(ctx); err != nil {
		c.Release()
		return nil, err
	}
	return c, nil
}

type claim struct {
	store   *Store
	key     string
	version int64
	state   store.Session
}

func (c *claim) load(ctx context.Context) error {
	return c.store.db.read(ctx, func(q *queries) {
		c.state.Key = c.key
		q.row(`SELECT version, body, settings FROM sessions WHERE key = ?`, args{c.key}, &c.version, body{&c.state}, body{&c.state.Settings})
	})
}

func (c *claim) Session() store.Session { return c.state }

func (c *claim) Release() { c.store.claimed.CompareAndDelete(c.key, c) }

func (c *claim) Inputs(ctx context.Context) ([]store.Input, error) {
	return c.store.Waiting(ctx, c.key)
}

func (c *claim) Overheard(ctx context.Context) (all []store.Input, err error) {
	err = c.store.db.read(ctx, func(q *queries) { all = inputs(q, overheard, c.key, unlimited) })
	return all, err
}

func (c *claim) Commit(ctx context.Context, change store.Change) error {
	if holder, _ := c.store.claimed.Load(c.key); holder != c {
		return store.ErrClaimLost
	}
	next := c.state.After(change)
	err := c.store.db.write(ctx, func(q *queries) {
		changed, _ := q.exec(`INSERT INTO sessions (key, version, body) VALUES (?1, ?2 + 1, ?3)
			ON CONFLICT DO UPDATE SET version = ?2 + 1, body = ?3 WHERE version = ?2`, c.key, c.version, q.encode(next))
		if changed == 0 {
			q.fail(store.ErrClaimLost)
		}
		if change.Erase {
			q.exec(`DELETE FROM entries WHERE session = ?`, c.key)
			q.exec(`UPDATE sessions SET settings = '{}' WHERE key = ?`, c.key) // the version stays, to refuse stale claims
		}
		for i, entry := range change.Entries {
			q.exec(`INSERT INTO entries VALUES (?, ?, ?)`, c.key, c.state.End+int64(i), q.encode(entry))
		}
		post(q, change.Letters)
		recordCalls(q, change.Calls)
		for _, arrival := range change.Arrivals {
			accept(q, arrival)
		}
		c.updateInputs(q, change)
	})
	if err == nil {
		c.version, c.state = c.version+1, next
	}
	return err
}

func (c *claim) updateInputs(q *queries, change store.Change) {
	for _, id := range change.Consumed {
		if changed, _ := q.exec(`DELETE FROM inputs`+whereInput, waiting, c.key, id); changed == 0 {
			q.exec(`DELETE FROM inputs`+whereInput, overheard, c.key, id)
		}
	}
	for _, id := range change.Logged {
		q.exec(`UPDATE inputs SET logged = 1`+whereInput, waiting, c.key, id)
	}
	for id, resumes := range change.Resumes {
		q.exec(`UPDATE inputs SET resumes = ?`+whereInput, resumes, waiting, c.key, id)
	}
	for _, id := range change.Parked {
		q.exec(`UPDATE inputs SET state = ?`+whereInput, parked, waiting, c.key, id)
	}
}
