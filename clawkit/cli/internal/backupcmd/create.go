package backupcmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/backup"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/movein"
)

type createOptions struct {
	output              string
	verify, noWorkspace bool
}

func (c command) createCommand() *cobra.Command {
	var o createOptions
	cmd := &cobra.Command{Use: "create", Short: "Write the database, config, workspaces and media to an archive; the gateway may run", Args: cobra.NoArgs,
		RunE: stoppable(func(ctx context.Context, _ []string) error { return c.create(ctx, o) })}
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "a file ending in .tar.gz, or a folder; the default is the working directory")
	cmd.Flags().BoolVar(&o.verify, "verify", false, "read the archive back")
	cmd.Flags().BoolVar(&o.noWorkspace, "no-include-workspace", false, "leave out the workspaces")
	return cmd
}

func (c command) create(ctx context.Context, o createOptions) error {
	cfg, err := c.LoadConfig(ctx)
	if err != nil {
		return err
	}
	if _, err := os.Stat(host.OwnDir(cfg)); cfg.Missing && err != nil {
		return fmt.Errorf("there is nothing to back up in %s; check --profile and OPENCLAW_STATE_DIR", cfg.StateDir)
	}
	source := backup.Source{Layout: c.layout(cfg.Paths), Release: frame.Version(), Places: c.places(cfg, !o.noWorkspace), Skip: skipped(cfg)}
	name, base := c.path(cmp.Or(o.output, ".")), stamp()+"-openclaw-backup.tar.gz"
	if lower := strings.ToLower(name); !strings.HasSuffix(lower, ".gz") && !strings.HasSuffix(lower, ".tgz") {
		name = filepath.Join(name, base)
	}
	// An agent could read its secrets in a workspace, and each archive would hold all earlier ones.
	if (backup.Source{Places: c.places(cfg, true), Skip: source.Skip}).Holds(name) {
		if o.output != "" {
			return frame.Usage.Errorf("%s is in a folder that backups hold; choose an --output elsewhere", name)
		}
		name = filepath.Join(backupsDir(cfg), base)
	}
	db, err := host.OpenStore(ctx, cfg)
	if err != nil {
		return err
	}
	defer db.Close()
	source.Store = db
	if source.Database, err = databaseID(ctx, cfg); err != nil {
		return err
	}
	report, err := backup.Create(ctx, name, source)
	if err != nil {
		return fmt.Errorf("no archive was written: %w", err)
	}
	c.Printf("%s\n", name)
	c.say("Saved %s. The archive holds your keys and is not encrypted, so keep it private.", describe(report.Count))
	if movein.Waiting(ctx, cfg.StateDir, db) {
		c.say("OpenClaw's conversations and jobs are not in it, as they have not been imported; run: %s import", c.Program())
	}
	if o.verify {
		err = c.verify(ctx, name)
	}
	if err == nil && len(report.Missed) > 0 {
		err = fmt.Errorf("the archive has all but these, which are missing from it or may be torn:\n  %s", strings.Join(report.Missed, "\n  "))
	}
	return err
}
