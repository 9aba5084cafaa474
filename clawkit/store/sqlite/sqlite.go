// Package sqlite is the durable [store.Store]: one file, no cgo, and every
// commit synced. Commits that are made at the same time share one sync.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Store is a [store.Store] in a SQLite file. Other processes may open the same
// file, but only one at a time should run a bot on it.
type Store struct {
	db      *database
	claimed sync.Map // session key to the *claim that holds it
}

var _ store.Store = (*Store)(nil)

// Open opens the database at path and brings its schema up to date, after copying it to
// path.v<old version>-<date>.bak. A missing file or directory is created, readable only by the current user.
func Open(ctx context.Context, path string) (*Store, error) {
	db, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return &Store{db: db}, nil
}

func open(ctx context.Context, path string) (*database, error) {
	dsn, err := address(path, "_pragma=busy_timeout(5000)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)")
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	pool, err := sql.Open("sqlite", dsn)
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(explain(err), pool.Close())
	}
	db := &database{pool: pool, conn: conn, statements: map[string]*sql.Stmt{}}
	if err := migrate(ctx, db, migrations); err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

// createPrivate makes the file before SQLite does, which then gives its journals the same mode.
// It never opens an existing one: closing that would drop the process's locks on it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// Close closes the database.
func (s *Store) Close() error { return s.db.close() }

// Value implements [store.Values].
func (s *Store) Value(ctx context.Context, key string) (value []byte, err error) {
	err = s.db.read(ctx, func(q *queries) { q.row(`SELECT value FROM named_values WHERE key = ?`, args{key}, &value) })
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
		q.rows(`SELECT key, value FROM named_values WHERE key >= ? AND key < ?`, args{prefix, prefix + "\xff"}, func() { found[key] = value }, &key, &value)
	})
	return found, err
}

func setValue(q *queries, key string, value []byte) {
	if value == nil {
		q.exec(`DELETE FROM named_values WHERE key = ?`, key)
	} else {
		q.exec(`INSERT OR REPLACE INTO named_values VALUES (?, ?)`, key, value)
	}
}

// Health implements [store.Store].
func (s *Store) Health(ctx context.Context) (h store.Health, err error) {
	err = s.db.read(ctx, func(q *queries) {
		q.row(`SELECT (SELECT count(*) FROM inputs WHERE state = ?), count(*) - count(dead), count(dead),
			coalesce((SELECT dead FROM letters WHERE dead IS NOT NULL ORDER BY id DESC LIMIT 1), '') FROM letters`,
			args{parked}, &h.Parked, &h.Unsent, &h.Dead, &h.LastDead)
	})
	return h, err
}

// Prune implements [store.Store].
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	return s.db.write(ctx, func(q *queries) {
		// The newest arrival stays, so that ids go on rising.
		q.exec(`DELETE FROM arrivals WHERE at < ? AND id < (SELECT max(id) FROM arrivals)`, before.Unix())
		q.exec(`UPDATE arrivals SET key = NULL WHERE at < ? AND id = (SELECT max(id) FROM arrivals)`, before.Unix())
		q.exec(`DELETE FROM inputs WHERE state = ? AND at < ?`, overheard, before.Unix())
	})
}
