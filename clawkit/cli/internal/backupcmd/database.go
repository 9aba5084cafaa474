package backupcmd

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/backup"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/store/sqlite"
)

// loadServer fills a PostgreSQL database, and first writes what that holds to an archive. Here is the config from before the restore.
func (r *restore) loadServer(ctx context.Context, here, cfg *config.Config, records iter.Seq2[store.Record, error]) error {
	db, err := host.OpenStore(ctx, cfg)
	if err != nil {
		return err
	}
	defer db.Close()
	empty := true
	for range db.Dump(ctx) {
		empty = false
		break
	}
	if empty {
		return db.Load(ctx, records)
	}
	if urlOf(ctx, here) != urlOf(ctx, cfg) {
		if err := r.confirm(ctx, "The archive's config names a PostgreSQL database that is not empty. Replace what it holds?"); err != nil {
			return err
		}
	}
	old := filepath.Join(r.aside, "database.tar.gz")
	if _, err := backup.Create(ctx, old, backup.Source{Layout: r.layout(cfg.Paths), Release: frame.Version(), Store: db}); err != nil {
		return fmt.Errorf("what the database holds cannot be set aside: %w", err)
	}
	if err = db.Load(ctx, records); errors.Is(err, store.ErrInUse) {
		_ = os.Remove(old) // after any other error the outcome may be unknown
	}
	return err
}

func urlOf(ctx context.Context, cfg *config.Config) (url string) {
	if cfg.Database.URL != nil {
		url, _ = cfg.Database.URL(ctx)
	}
	return url
}

// load fills a new file and swaps it in. The old one is never opened, so it may be damaged, or a newer release's.
func (r *restore) load(ctx context.Context, cfg *config.Config, moves *backup.Moves, records iter.Seq2[store.Record, error]) error {
	scratch := filepath.Join(host.OwnDir(cfg), ".restoring")
	if err := os.RemoveAll(scratch); err != nil { // which a killed restore has left
		return err
	}
	fresh := filepath.Join(scratch, "state.db")
	db, err := sqlite.Open(ctx, fresh)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := errors.Join(db.Load(ctx, records), db.Close()); err != nil {
		return err
	}
	for _, suffix := range []string{"-shm", "-wal", ""} {
		if err := moves.Replace(host.DatabaseFile(cfg)+suffix, fresh+suffix, "state.db"+suffix); err != nil {
			return err
		}
	}
	return nil
}
