package backupcmd

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/backup"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/staging"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

type restore struct {
	command
	yes, dryRun, onlyDatabase bool
	aside                     string // the folder for what is replaced
}

func (c command) restoreCommand() *cobra.Command {
	r := &restore{command: c}
	cmd := &cobra.Command{Use: "restore <archive>", Short: "Bring an archive back, and set aside what it replaces; stop the gateway first", Args: cobra.ExactArgs(1),
		RunE: stoppable(func(ctx context.Context, args []string) error { return r.run(ctx, c.path(args[0])) })}
	cmd.Flags().BoolVarP(&r.yes, "yes", "y", false, "do not ask before replacing anything, or writing outside the state directory")
	cmd.Flags().BoolVar(&r.dryRun, "dry-run", false, "only show what would be written where")
	cmd.Flags().BoolVar(&r.onlyDatabase, "only-database", false, "leave the config and all other files as they are")
	return cmd
}

func (r *restore) run(ctx context.Context, name string) error {
	paths, err := config.Locate(r.ConfigOptions())
	if err != nil {
		return err
	}
	archive, err := backup.Open(ctx, name)
	if err != nil {
		return err
	}
	defer archive.Close()
	here, err := r.LoadConfig(ctx)
	if err != nil { // which may be just what the restore is to mend
		if r.onlyDatabase {
			return err
		}
		here = &config.Config{Paths: paths, Missing: true}
	}
	if !r.dryRun {
		lock, err := host.LockState(here)
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	id, err := databaseID(ctx, here)
	if err != nil {
		return err
	}
	// The archive's config would lead away from the database that the user has chosen.
	keepConfig := r.onlyDatabase || !here.Missing && id != archive.Database
	if keepConfig && !r.onlyDatabase {
		r.say("The config here stays, as it names another database than the archive's. To get the archive's, move %s away.", paths.File)
	}
	plan := archive.Plan(backup.Target{Layout: r.layout(paths), Skip: skipped(here), Leave: func(p backup.Place) bool { return r.onlyDatabase || keepConfig && p.Config }})
	if ask := r.show(plan, here, id != "" || !keepConfig && archive.Database != ""); r.dryRun {
		return nil
	} else if ask {
		if err := r.confirm(ctx, "Restore as listed?"); err != nil {
			return err
		}
	}
	r.aside = filepath.Join(backupsDir(here), "before-restore-"+stamp())
	notes, err := plan.Apply(ctx, r.aside, func(moves *backup.Moves, records iter.Seq2[store.Record, error]) error {
		cfg, err := r.LoadConfig(ctx)
		if err != nil {
			return fmt.Errorf("the archive's config cannot be used here: %w", err)
		}
		if cfg.Database.URL != nil {
			return r.loadServer(ctx, cfg, records)
		}
		return loadFile(ctx, cfg, moves, records)
	})
	if err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	for _, note := range notes {
		r.say("Note: %s", note)
	}
	if _, err := os.Stat(r.aside); err == nil {
		r.say("What was replaced is in %s. Delete it once all is well.", r.aside)
	}
	r.say("Restored. Check it with `%s doctor`, and start the gateway.", r.Program())
	return nil
}

// show lists the plan, and reports whether any of it needs consent.
func (r *restore) show(plan *backup.Plan, here *config.Config, onServer bool) (ask bool) {
	for _, step := range plan.Steps {
		if !r.onlyDatabase {
			r.say("%-8s %s", step.Action, step.To)
		}
		ask = ask || step.Action == backup.Replace || step.Action == backup.Add && step.Outside
	}
	if onServer {
		r.say("%-8s the PostgreSQL database", "load")
		return ask
	}
	action := backup.Add
	if _, err := os.Lstat(host.DatabaseFile(here)); err == nil {
		action, ask = backup.Replace, true
	}
	r.say("%-8s the database", action)
	return ask
}

func (r *restore) confirm(ctx context.Context, question string) error {
	if r.yes {
		return nil
	}
	answer := make(chan error, 1)
	go func() { answer <- staging.Confirm(r.Stdin, r.Stderr, question) }()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return errors.New("nothing was changed")
	}
}
