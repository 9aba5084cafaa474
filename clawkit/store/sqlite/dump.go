package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

var _ store.Portable = (*Store)(nil)

var errStopped = errors.New("the reader has stopped")

// Dump implements [store.Portable]. It reads on a connection of its own, in one transaction.
func (s *Store) Dump(ctx context.Context) iter.Seq2[store.Record, error] {
	return func(yield func(store.Record, error) bool) {
		conn, err := s.db.pool.Conn(ctx)
		if err != nil {
			yield(store.Record{}, explain(err))
			return
		}
		q := &queries{db: &database{conn: conn, statements: map[string]*sql.Stmt{}}}
		defer func() {
			(&queries{db: q.db}).exec("ROLLBACK")
			for _, statement := range q.db.statements {
				_ = statement.Close() // nothing was written
			}
			_ = conn.Close()
		}()
		q.exec("BEGIN")
		dump(q, func(r store.Record) {
			if q.fail(ctx.Err()); q.err == nil && !yield(r, nil) {
				q.fail(errStopped)
			}
		})
		if q.err != nil && !errors.Is(q.err, errStopped) {
			yield(store.Record{}, explain(q.err))
		}
	}
}

func dump(q *queries, emit func(store.Record)) {
	var at, last int64
	each(q, `SELECT key, at FROM arrivals WHERE key IS NOT NULL ORDER BY id`,
		func(a *store.ArrivalRecord) []any { return []any{&a.Key, &at} },
		func(a *store.ArrivalRecord) { a.Time = time.Unix(at, 0).UTC(); emit(store.Record{Arrival: a}) })
	if q.row(`SELECT coalesce(max(id), 0) FROM arrivals`, nil, &last); last > 0 {
		emit(store.Record{LastID: last})
	}
	var state int
	each(q, `SELECT state, id, session, logged, resumes, body FROM inputs`,
		func(in *store.InputRecord) []any {
			return []any{&state, &in.ID, &in.Session, &in.Logged, &in.Resumes, body{&in.Body}}
		},
		func(in *store.InputRecord) {
			in.Overheard, in.Parked = state == overheard, state == parked
			emit(store.Record{Input: in})
		})
	each(q, `SELECT key, settings, body FROM sessions`,
		func(s *store.SessionRecord) []any { return []any{&s.Key, body{&s.Settings}, body{&s.Body}} },
		func(s *store.SessionRecord) { emit(store.Record{Session: s}) })
	each(q, `SELECT session, seq, body FROM entries ORDER BY session, seq`,
		func(e *store.EntryRecord) []any { return []any{&e.Session, &e.Number, body{&e.Body}} },
		func(e *store.EntryRecord) { emit(store.Record{Entry: e}) })
	each(q, `SELECT dead, body FROM letters ORDER BY id`,
		func(l *store.LetterRecord) []any { return []any{&l.Dead, body{&l.Body}} },
		func(l *store.LetterRecord) { emit(store.Record{Letter: l}) })
	each(q, `SELECT body FROM pairings`,
		func(p *store.Pairing) []any { return []any{body{p}} },
		func(p *store.Pairing) { emit(store.Record{Pairing: p}) })
	each(q, `SELECT key, value FROM named_values`,
		func(v *store.ValueRecord) []any { return []any{&v.Key, &v.Value} },
		func(v *store.ValueRecord) { emit(store.Record{Value: v}) })
	each(q, `SELECT at, day, agent, session, sender, model, input, output, cache_read, cache_write, cost, estimated FROM calls ORDER BY rowid`,
		func(c *store.Call) []any {
			return []any{&at, &c.Day, &c.Agent, &c.Session, &c.Sender, &c.Model,
				&c.Usage.Input, &c.Usage.Output, &c.Usage.CacheRead, &c.Usage.CacheWrite, &c.Cost, &c.Estimated}
		},
		func(c *store.Call) { c.Time = time.UnixMilli(at).UTC(); emit(store.Record{Call: c}) })
}

// each is [list] for rows that need not fit in memory. Every call of use gets a T of its own.
func each[T any](q *queries, text string, columns func(*T) []any, use func(*T)) {
	var item, zero T
	q.rows(text, nil, func() { use(new(item)); item = zero }, columns(&item)...)
}

// Load implements [store.Portable]. It cannot tell whether a bot runs.
func (s *Store) Load(ctx context.Context, records iter.Seq2[store.Record, error]) error {
	w := &write{apply: func(q *queries) {
		for _, table := range []string{"arrivals", "inputs", "sessions", "entries", "letters", "pairings", "named_values", "calls"} {
			q.exec(`DELETE FROM ` + table)
		}
		for r, err := range records {
			q.fail(errors.Join(err, ctx.Err()))
			if load(q, r); q.err != nil {
				return
			}
		}
	}}
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	s.db.commit([]*write{w}) // alone, as a batch that fails is applied again
	return explain(w.err)
}

func load(q *queries, r store.Record) {
	switch {
	case r.Arrival != nil:
		q.exec(`INSERT INTO arrivals (key, at) VALUES (?, ?) ON CONFLICT DO NOTHING`, r.Arrival.Key, r.Arrival.Time.Unix())
	case r.LastID > 0:
		q.exec(`INSERT INTO arrivals (id, at) VALUES (?, 0) ON CONFLICT DO NOTHING`, r.LastID)
	case r.Input != nil:
		in, state := r.Input, waiting
		if in.Overheard {
			state = overheard
		} else if in.Parked {
			state = parked
		}
		q.exec(`INSERT INTO inputs (state, session, id, at, logged, resumes, body) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			state, in.Session, in.ID, in.Body.Message.Time.Unix(), in.Logged, in.Resumes, q.encode(in.Body))
	case r.Session != nil:
		q.exec(`INSERT INTO sessions (key, body, settings) VALUES (?, ?, ?)`, r.Session.Key, q.encode(r.Session.Body), q.encode(r.Session.Settings))
	case r.Entry != nil:
		q.exec(`INSERT INTO entries (session, seq, body) VALUES (?, ?, ?)`, r.Entry.Session, r.Entry.Number, q.encode(r.Entry.Body))
	case r.Letter != nil:
		post(q, []store.Letter{r.Letter.Body})
		if r.Letter.Dead != nil {
			q.exec(`UPDATE letters SET dead = ? WHERE id = last_insert_rowid()`, *r.Letter.Dead)
		}
	case r.Pairing != nil:
		p := r.Pairing
		q.exec(`INSERT INTO pairings (channel, account, sender, at, body) VALUES (?, ?, ?, ?, ?)`, p.Channel, p.Account, p.ID, p.Requested.UnixNano(), q.encode(p))
	case r.Value != nil:
		setValue(q, r.Value.Key, append([]byte{}, r.Value.Value...))
	case r.Call != nil:
		recordCalls(q, []store.Call{*r.Call})
	default:
		q.fail(store.ErrEmptyRecord)
	}
}
