package movein

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const batchBytes = 2 << 20

// Command returns "import".
func Command(h *host.Host) *cobra.Command {
	var dry, asJSON, skip, lift bool
	cmd := &cobra.Command{Use: "import", Short: "Bring in OpenClaw's conversations, keys, jobs, pairings and approvals", Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := h.LoadConfig(cmd.Context())
		switch {
		case err != nil:
			return err
		case lift:
			return host.WithStore(cmd.Context(), cfg, func(db store.Store) error { return liftExecPolicy(cmd.Context(), h, cfg, db) })
		case !oldstate.Exists(cfg.StateDir):
			return fmt.Errorf("OpenClaw has stored nothing in %s; name its directory with --profile or OPENCLAW_STATE_DIR", cfg.StateDir)
		case skip:
			return host.WithStore(cmd.Context(), cfg, func(db store.Store) error { return decline(cmd.Context(), h, db) })
		}
		report, err := run(cmd.Context(), h, cfg, dry)
		if err != nil {
			return err
		}
		if !asJSON {
			h.Printf("%s", report)
			return nil
		}
		out := json.NewEncoder(h.Stdout)
		out.SetEscapeHTML(false)
		out.SetIndent("", "  ")
		return out.Encode(report)
	}
	cmd.Flags().BoolVar(&dry, "dry-run", false, "report what would be taken, and write nothing")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&skip, "skip", false, "import nothing, and stop being reminded")
	cmd.Flags().BoolVar(&lift, "lift-exec-policy", false, "import nothing, and allow again what OpenClaw's exec approvals forbid")
	cmd.MarkFlagsMutuallyExclusive("skip", "dry-run", "lift-exec-policy")
	return cmd
}

func run(ctx context.Context, h *host.Host, cfg *config.Config, dry bool) (_ *Report, err error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	bar, scratch := newBar(h.Stderr), host.OwnDir(cfg)
	defer bar.clear()
	m := &mover{Host: h, cfg: cfg, dry: dry, batch: batchBytes, progress: bar.show}
	use := func(db store.Store) error {
		m.db = db
		return m.run(ctx, scratch)
	}
	if dry { // which holds no lock, and so shares no directory
		if scratch, err = os.MkdirTemp("", "openclaw-import-"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		err = host.PeekState(ctx, cfg, use)
	} else {
		err = host.WithState(ctx, cfg, use)
	}
	switch {
	case errors.Is(err, host.ErrLocked) || errors.Is(err, store.ErrClaimed) || errors.Is(err, store.ErrClaimLost):
		return nil, fmt.Errorf("%w, and would not see all that is imported; stop it first. For the service, run: %[2]s gateway stop && %[2]s import && %[2]s gateway start", host.ErrLocked, h.Program())
	case err != nil && ctx.Err() != nil:
		return nil, frame.Stopped.Errorf("the import was stopped; to go on from there, run: %s import", h.Program())
	}
	return &m.report, err
}
