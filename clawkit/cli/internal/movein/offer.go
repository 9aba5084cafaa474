package movein

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/display"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Waiting reports whether OpenClaw has state here that has been neither imported nor declined.
func Waiting(ctx context.Context, stateDir string, values store.Values) bool {
	if !oldstate.Exists(stateDir) {
		return false
	}
	settled, err := values.Value(ctx, settledKey)
	return settled == nil && err == nil
}

// Reminder is what to say while an import is [Waiting].
func Reminder(h *host.Host) string {
	return fmt.Sprintf("OpenClaw's conversations, keys, jobs and paired senders are waiting to be imported; with no gateway running, run: %[1]s import (or, to do without them: %[1]s import --skip)", h.Program())
}

// OfferBefore makes the commands that start the assistant ask a person whether to import first.
func OfferBefore(h *host.Host, groups ...*cobra.Command) {
	for _, group := range groups {
		for _, cmd := range append([]*cobra.Command{group}, group.Commands()...) {
			if cmd == group || slices.Contains([]string{"run", "install", "onboard"}, cmd.Name()) {
				cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return offer(h, cmd) }
			}
		}
	}
}

func offer(h *host.Host, cmd *cobra.Command) error {
	if unattended, _ := cmd.Flags().GetBool("non-interactive"); unattended || !display.IsTerminal(h.Stdin) || !display.IsTerminal(h.Stderr) {
		return nil
	}
	ctx := cmd.Context()
	if paths, _ := config.Locate(h.ConfigOptions()); paths.StateDir == "" || !oldstate.Exists(paths.StateDir) {
		return nil
	}
	wanted := false
	cfg, err := h.LoadConfig(ctx)
	if err == nil {
		err = host.WithState(ctx, cfg, func(db store.Store) (err error) {
			wanted, err = ask(ctx, h, cfg, db)
			return err
		})
	}
	if !wanted { // any other fault is for the command itself to meet, and explain
		if frame.CodeOf(err) == frame.Stopped {
			return err
		}
		return nil
	}
	report, err := run(ctx, h, cfg, false)
	if err == nil {
		fmt.Fprintln(h.Stderr, report)
	}
	return err
}

func ask(ctx context.Context, h *host.Host, cfg *config.Config, db store.Store) (wanted bool, err error) {
	if !Waiting(ctx, cfg.StateDir, db) {
		return false, nil
	}
	fmt.Fprintf(h.Stderr, "OpenClaw has conversations and settings in %s. Import them now? Its files stay as they are. [Y/n]\n", cfg.StateDir)
	for in := display.NewInput(h.Stdin, h.Stderr); ; fmt.Fprintln(h.Stderr, "Answer y or n.") {
		answer, err := in.Read(ctx)
		switch answer = strings.ToLower(answer); {
		case err != nil:
			return false, frame.Stopped.Errorf("the question was not answered")
		case strings.HasPrefix("yes", answer):
			return true, nil
		case strings.HasPrefix("no", answer):
			return false, decline(ctx, h, db)
		}
	}
}

func decline(ctx context.Context, h *host.Host, values store.Values) error {
	fmt.Fprintf(h.Stderr, "Nothing is imported. To do it later, run: %s import\n", h.Program())
	return values.SetValue(ctx, settledKey, []byte("declined"))
}
