package backupcmd

import (
	"context"
	"crypto/sha256"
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

// databaseID tells the database that a config names from any other. It is empty for SQLite.
func databaseID(ctx context.Context, cfg *config.Config) (string, error) {
	if cfg.Database.URL == nil {
		return "", nil
	}
	url, err := cfg.Database.URL(ctx)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(url))), err
}

// loadServer asks for itself, as the database may be known only once the archive's config is in place.
func (r *restore) loadServer(ctx context.Context, cfg *config.Config, records iter.Seq2[store.Record, error]) error {
	db, err := host.OpenStore(ctx, cfg)
	if err != nil {
		return err
	}
	defer db.Close()
	used := false
	for _, err = range db.Dump(ctx) {
		used = true
		break
	}
	if err != nil {
		return err
	}
	if !used {
		return db.Load(ctx, records)
	}
	if err := r.confirm(ctx, "The PostgreSQL database is not empty. Save what it holds, and replace that?"); err != nil {
		return fmt.Errorf("the PostgreSQL database is not empty: %w", err)
	}
	saved := filepath.Join(r.aside, "database.tar.gz")
	id, err := databaseID(ctx, cfg)
	if err == nil {
		_, err = backup.Create(ctx, saved, backup.Source{Layout: r.layout(cfg.Paths), Release: frame.Version(), Database: id, Store: db})
	}
	if err != nil {
		return err
	}
	if err = db.Load(ctx, records); errors.Is(err, store.ErrInUse) { // after any other error, it may have committed unheard
		_, _ = os.Remove(saved), os.Remove(r.aside)
	}
	return err
}

// loadFile fills a new file and swaps it in. The old one is never opened, so it may be damaged, or a newer release's.
func loadFile(ctx context.Context, cfg *config.Config, moves *backup.Moves, records iter.Seq2[store.Record, error]) error {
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
