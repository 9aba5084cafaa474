package postgres

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

var _ store.Portable = (*Store)(nil)

var errStopped = errors.New("the reader has stopped")

// unhurried lifts, for one transaction, the settings that suit only short ones.
const unhurried = `SELECT set_config('idle_in_transaction_session_timeout', '0', true), set_config('enable_seqscan', 'on', true)`

// Dump implements [store.Portable]. It reads one snapshot.
func (s *Store) Dump(ctx context.Context) iter.Seq2[store.Record, error] {
	return func(yield func(store.Record, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		_, err := s.db.try(ctx, 0, func(q *queries) {
			q.begun = true
			q.exec(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`)
			q.send()
			q.exec(unhurried)
			dump(q, func(r store.Record) {
				if q.fail(ctx.Err()); q.err == nil && !yield(r, nil) {
					q.fail(errStopped)
					cancel() // or the rest would be read
				}
			})
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(store.Record{}, explain(err))
		}
	}
}

func dump(q *queries, emit func(store.Record)) {
	var at int64
	var state int
	each(q, `SELECT key, at FROM arrivals WHERE key IS NOT NULL ORDER BY id`, nil,
		func(a *store.ArrivalRecord) []any { return []any{&a.Key, &at} },
		func(a *store.ArrivalRecord) { a.Time = time.Unix(at, 0).UTC(); emit(store.Record{Arrival: new(*a)}) })
	each(q, `SELECT id FROM arrivals ORDER BY id DESC LIMIT 1`, nil, itself, func(id *int64) { emit(store.Record{LastID: *id}) })
	each(q, `SELECT state, id, session, logged, resumes, body FROM inputs ORDER BY state, session, id`, nil,
		func(in *store.InputRecord) []any {
			return []any{&state, &in.ID, &in.Session, &in.Logged, &in.Resumes, body{&in.Body}}
		},
		func(in *store.InputRecord) {
			in.Overheard, in.Parked = state == overheard, state == parked
			emit(store.Record{Input: new(*in)})
		})
	each(q, `SELECT key, settings, body FROM sessions ORDER BY key`, nil,
		func(s *store.SessionRecord) []any { return []any{&s.Key, body{&s.Settings}, body{&s.Body}} },
		func(s *store.SessionRecord) { emit(store.Record{Session: new(*s)}) })
	each(q, `SELECT session, seq, body FROM entries ORDER BY session, seq`, nil,
		func(e *store.EntryRecord) []any { return []any{&e.Session, &e.Number, body{&e.Body}} },
		func(e *store.EntryRecord) { emit(store.Record{Entry: new(*e)}) })
	each(q, `SELECT dead, body FROM letters ORDER BY id`, nil,
		func(l *store.LetterRecord) []any { return []any{&l.Dead, body{&l.Body}} },
		func(l *store.LetterRecord) { emit(store.Record{Letter: new(*l)}) })
	each(q, `SELECT body FROM pairings ORDER BY channel, account, sender`, nil, pairingFields, func(p *store.Pairing) { emit(store.Record{Pairing: new(*p)}) })
	each(q, `SELECT key, value FROM named_values ORDER BY key`, nil,
		func(v *store.ValueRecord) []any { return []any{&v.Key, &v.Value} },
		func(v *store.ValueRecord) { emit(store.Record{Value: new(*v)}) })
	each(q, `SELECT `+callColumns+` FROM calls ORDER BY id`, nil,
		func(c *store.Call) []any {
			return []any{&at, &c.Day, &c.Agent, &c.Session, &c.Sender, &c.Model,
				&c.Usage.Input, &c.Usage.Output, &c.Usage.CacheRead, &c.Usage.CacheWrite, &c.Cost, &c.Estimated}
		},
		func(c *store.Call) { c.Time = time.UnixMilli(at).UTC(); emit(store.Record{Call: new(*c)}) })
}

// Load implements [store.Portable]. No replica can join while it runs.
func (s *Store) Load(ctx context.Context, records iter.Seq2[store.Record, error]) error {
	const batchStatements, batchBytes = 500, 1 << 20
	_, err := s.db.try(ctx, 0, func(q *queries) {
		var inUse bool
		q.exec(unhurried)
		q.flush()
		q.exec(`LOCK replicas IN EXCLUSIVE MODE`)
		q.row(`SELECT EXISTS (SELECT FROM replicas WHERE name <> $1 AND NOT `+silent+`)`, args{s.name, s.patience.Seconds()}, &inUse)
		if q.flush(); inUse {
			q.fail(store.ErrInUse)
		}
		q.exec(`TRUNCATE arrivals, inputs, sessions, entries, letters, pairings, named_values, calls, sums, holds, news`)
		var arrivals int64
		for r, err := range records {
			q.fail(errors.Join(err, ctx.Err()))
			if load(q, r, &arrivals); len(q.readers) >= batchStatements || q.unsent >= batchBytes {
				q.flush()
			}
			if q.err != nil {
				return
			}
		}
		q.exec(`INSERT INTO sums SELECT day, agent, model, 0, ` + totalOfCalls + ` GROUP BY day, agent, model`)
		q.exec(`SELECT setval('arrivals_id_seq', greatest(max(id), nextval('arrivals_id_seq'))) FROM arrivals`)
	})
	return explain(err)
}

func load(q *queries, r store.Record, arrivals *int64) {
	switch {
	case r.Arrival != nil:
		*arrivals++
		q.exec(`INSERT INTO arrivals VALUES ($1, $2, $3)`, *arrivals, r.Arrival.Key, r.Arrival.Time.Unix())
	case r.LastID > 0:
		q.exec(`INSERT INTO arrivals VALUES ($1, NULL, 0) ON CONFLICT DO NOTHING`, r.LastID)
	case r.Input != nil:
		in, state := r.Input, waiting
		if in.Overheard {
			state = overheard
		} else if in.Parked {
			state = parked
		}
		q.exec(`INSERT INTO inputs VALUES ($1, $2, $3, $4, $5, $6, $7)`, state, in.Session, in.ID, in.Body.Message.Time.Unix(), in.Logged, in.Resumes, body{in.Body})
	case r.Session != nil:
		q.exec(`INSERT INTO sessions (key, body, settings) VALUES ($1, $2, $3)`, r.Session.Key, body{r.Session.Body}, body{r.Session.Settings})
	case r.Entry != nil:
		addEntry(q, r.Entry.Session, r.Entry.Number, r.Entry.Body)
	case r.Letter != nil:
		addLetter(q, r.Letter.Body, r.Letter.Dead)
	case r.Pairing != nil:
		savePairing(q, *r.Pairing)
	case r.Value != nil:
		setValue(q, r.Value.Key, append([]byte{}, r.Value.Value...))
	case r.Call != nil:
		addCall(q, *r.Call)
	default:
		q.fail(store.ErrEmptyRecord)
	}
}
