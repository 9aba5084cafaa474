// Package backupcmd holds `openclaw backup`, and knows which files make up an installation.
package backupcmd

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/backup"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/display"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
)

type command struct{ *host.Host }

// Command returns backup, with create, verify and restore.
func Command(h *host.Host) *cobra.Command {
	c := command{h}
	verify := &cobra.Command{Use: "verify <archive>", Short: "Read all of an archive, and say whether it is whole", Args: cobra.ExactArgs(1),
		RunE: stoppable(func(ctx context.Context, args []string) error { return c.verify(ctx, c.path(args[0])) })}
	return frame.Group("backup", "Save everything to one archive, or bring it back", c.createCommand(), verify, c.restoreCommand())
}

// stoppable lets Ctrl-C end the work in order, so that it can clear up.
func stoppable(run func(context.Context, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
		defer stop()
		err := run(ctx, args)
		if err != nil && ctx.Err() != nil {
			return frame.Stopped.Errorf("stopped: %w", err)
		}
		return err
	}
}

func (c command) verify(ctx context.Context, name string) error {
	archive, err := backup.Open(ctx, name)
	if err != nil {
		return err
	}
	defer archive.Close()
	c.say("The archive is whole. It holds %s, taken on %s by release %s.", describe(archive.Count), archive.Created.Local().Format(time.DateTime), archive.Release)
	return nil
}

func describe(count backup.Count) string {
	return fmt.Sprintf("%d records and %d files (%.1f MB)", count.Records, count.Files, float64(count.Bytes)/1e6)
}

// say writes a line for a person. Standard output is for the archive's name.
func (c command) say(format string, args ...any) {
	fmt.Fprintln(c.Stderr, display.Printable(fmt.Sprintf(format, args...)))
}

// path resolves an argument. A shell leaves the "~" in --output=~/x.
func (c command) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(c.ConfigOptions().HomeDir(), rest)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(c.Dir, name)
}

func stamp() string { return time.Now().UTC().Format("2006-01-02T15-04-05.000Z") }
