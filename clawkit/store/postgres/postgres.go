// Package postgres is the [store.Shared] store: several processes that open one
// PostgreSQL database serve as one bot. It needs PostgreSQL 13 or later, and
// keeps its tables in the schema "clawkit".
package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Options tune a [Store]. The zero value is the default.
type Options struct {
	// Connections is the most that are open for queries. A replica has two more. Zero means 8.
	Connections int
	// Patience is how long a replica may be silent before the others take over its work.
	// All replicas must have the same. Zero means 8 seconds.
	Patience time.Duration
}

// Store is a [store.Shared] in PostgreSQL.
type Store struct {
	db *database
	membership
	bulletin
}

var _ store.Shared = (*Store)(nil)

// Open connects to the database at a URL such as "postgres://user:password@host/name", and brings its
// schema up to date. As with psql, the PG* variables and ~/.pgpass fill in what the URL leaves out.
// No error holds the password.
func Open(ctx context.Context, url string, options Options) (*Store, error) {
	s := new(Store)
	s.name, s.patience, s.holds = strings.ToLower(rand.Text()[:12]), cmp.Or(options.Patience, 8*time.Second), map[string]*hold{}
	s.confirmed, s.written = make(chan struct{}), make(chan struct{}, 1)
	var err error
	if s.db, err = newDatabase(url, s.name, cmp.Or(options.Connections, 8), s.doubt); err != nil {
		return nil, err
	}
	if err := migrate(ctx, s.db, migrations); err != nil {
		s.db.pool.Close()
		return nil, fmt.Errorf("open the PostgreSQL database %q on %s: %w", s.db.config.Database, s.db.config.Host, err)
	}
	return s, nil
}

// Close hands all that this replica holds to the others, and closes the connections.
func (s *Store) Close() error {
	s.leave()
	s.db.pool.Close()
	return nil
}

// Value implements [store.Values].
func (s *Store) Value(ctx context.Context, key string) (value []byte, err error) {
	err = s.db.read(ctx, func(q *queries) { q.row(`SELECT value FROM named_values WHERE key = $1`, args{key}, &value) })
	return value, err
}

// SetValue implements [store.Values].
func (s *Store) SetValue(ctx context.Context, key string, value []byte) error {
	return s.db.write(ctx, func(q *queries) { setValue(q, key, value) })
}

// ValuesUnder implements [store.Directory].
func (s *Store) ValuesUnder(ctx context.Context, prefix string) (found map[string][]byte, err error) {
	err = s.db.read(ctx, func(q *queries) {
		var key string
		var value []byte
		found = map[string][]byte{}
		q.rows(`SELECT key, value FROM named_values WHERE key >= $1 AND key < $2`, args{prefix, prefix + "\xff"}, func() { found[key] = value }, &key, &value)
	})
	return found, err
}

func setValue(q *queries, key string, value []byte) {
	if value == nil {
		q.exec(`DELETE FROM named_values WHERE key = $1`, key)
	} else {
		q.exec(`INSERT INTO named_values VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = $2`, key, value)
	}
}

// Health implements [store.Store].
func (s *Store) Health(ctx context.Context) (h store.Health, err error) {
	err = s.db.read(ctx, func(q *queries) {
		q.row(`SELECT (SELECT count(*) FROM inputs WHERE state = $1), count(*) - count(dead), count(dead),
			(SELECT dead FROM letters WHERE dead IS NOT NULL ORDER BY id DESC LIMIT 1) FROM letters`,
			args{parked}, &h.Parked, &h.Unsent, &h.Dead, &h.LastDead)
	})
	return h, err
}

// Prune implements [store.Store]. It goes in steps, so that no transaction is long.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	const step = 10_000
	for removed := step; removed == step; {
		err := s.db.write(ctx, func(q *queries) {
			// The newest arrival stays, as a dump's last id.
			q.row(`WITH gone AS (DELETE FROM arrivals WHERE id IN
				(SELECT id FROM arrivals WHERE at < $1 AND id < (SELECT max(id) FROM arrivals) LIMIT $2 FOR UPDATE SKIP LOCKED) RETURNING 1)
				SELECT count(*) FROM gone`, args{before.Unix(), step}, &removed)
		})
		if err != nil {
			return err
		}
	}
	return s.db.write(ctx, func(q *queries) {
		q.exec(`UPDATE arrivals SET key = NULL WHERE at < $1 AND id = (SELECT max(id) FROM arrivals)`, before.Unix())
		q.exec(`DELETE FROM inputs WHERE state = $1 AND at < $2`, overheard, before.Unix())
		q.exec(`DELETE FROM holds WHERE replica IS NULL AND name NOT IN (SELECT $1 || session FROM inputs WHERE state = $2)`, sessionHold, waiting)
	})
}
