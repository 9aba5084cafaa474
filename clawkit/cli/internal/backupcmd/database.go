package backupcmd

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/backup"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/store/sqlite"
)

func databaseFile(cfg *config.Config) string { return filepath.Join(host.OwnDir(cfg), "state.db") }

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
		if err := moves.Replace(databaseFile(cfg)+suffix, fresh+suffix, "state.db"+suffix); err != nil {
			return err
		}
	}
	return nil
}
