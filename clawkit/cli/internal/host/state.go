package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/pairing"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres"
	"github.com/clawkit-go/openclaw/clawkit/store/sqlite"
)

// OwnDir holds all our state, apart from OpenClaw's own files.
func OwnDir(cfg *config.Config) string { return filepath.Join(cfg.StateDir, "clawkit") }

// Database is either kind of durable store.
type Database interface {
	store.Store
	store.Portable
	Close() error
}

// DatabaseFile is where the database is, unless the config names one on a server.
func DatabaseFile(cfg *config.Config) string { return filepath.Join(OwnDir(cfg), "state.db") }

// OpenStore opens the database, which a running gateway may have open too.
func OpenStore(ctx context.Context, cfg *config.Config) (Database, error) {
	if cfg.Database.URL == nil {
		return sqlite.Open(ctx, DatabaseFile(cfg))
	}
	url, err := cfg.Database.URL(ctx)
	if err != nil {
		return nil, err
	}
	db, err := postgres.Open(ctx, url, postgres.Options{})
	if err != nil {
		return nil, fmt.Errorf("database.url: %w", err)
	}
	return db, nil
}

// ErrLocked means that another process has the state directory.
var ErrLocked = errors.New("a gateway or terminal chat is already running")

// LockState keeps a second bot off the state directory. The system frees the lock if the process dies.
func LockState(cfg *config.Config) (*flock.Flock, error) {
	if err := os.MkdirAll(OwnDir(cfg), 0o700); err != nil {
		return nil, fmt.Errorf("%w; set OPENCLAW_STATE_DIR to a directory that you can write", err)
	}
	lock := flock.New(filepath.Join(OwnDir(cfg), "gateway.lock"), flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%w on %s; stop it, or use --profile for separate state", ErrLocked, cfg.StateDir)
	}
	return lock, err
}

// WithState hands use the store, with the state directory locked.
func WithState(ctx context.Context, cfg *config.Config, use func(store.Store) error) error {
	lock, err := LockState(cfg)
	if err != nil {
		return err
	}
	defer lock.Close()
	return WithStore(ctx, cfg, use)
}

// PeekState is [WithStore], but has an empty store stand in for a file that is not there yet.
func PeekState(ctx context.Context, cfg *config.Config, use func(store.Store) error) error {
	if _, err := os.Stat(DatabaseFile(cfg)); err != nil && cfg.Database.URL == nil {
		return use(store.NewMemory())
	}
	return WithStore(ctx, cfg, use)
}

// WithStore takes no lock, so a gateway may be running.
func WithStore(ctx context.Context, cfg *config.Config, use func(store.Store) error) error {
	db, err := OpenStore(ctx, cfg)
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}

// HasOwner reports whether the config or pairing makes anyone in chat an owner.
func HasOwner(ctx context.Context, cfg *config.Config, pairings store.Pairings) (bool, error) {
	if cfg.Gate.HasOwner() {
		return true, nil
	}
	return (&pairing.Desk{Store: pairings}).HasOwner(ctx)
}
