// Package cli is the openclaw command line. It builds a bot from openclaw.json
// and whichever plugins it is given, so a custom binary is one call of [Main].
package cli

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/backupcmd"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/manage"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/mcpcmd"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/movein"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/plugincmd"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/serve"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/service"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/skillcmd"
	"github.com/clawkit-go/openclaw/clawkit/cli/remote"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
)

// Process is everything that the command line takes from its process.
type Process = frame.Process

// Main runs the command line on this process, and exits.
func Main(plugins ...plugin.Plugin) {
	if os.Getenv("GOGC") == "" { // a launch allocates just enough for a collection, which can wait until it is over
		usual := debug.SetGCPercent(200)
		time.AfterFunc(100*time.Millisecond, func() { debug.SetGCPercent(usual) })
	}
	time.AfterFunc(time.Second, debug.FreeOSMemory) // a quiet gateway would otherwise keep the garbage of its start
	frame.Main(func(ctx context.Context, process Process) int { return Run(ctx, process, plugins...) })
}

// Run runs one command until it is done or ctx ends, and returns the exit code.
func Run(ctx context.Context, process Process, plugins ...plugin.Plugin) int {
	a := newApp(process)
	err := a.Plugins.Add(plugins...)
	defer func() { _ = a.Plugins.Close() }() // the command is over either way
	defer a.Close()
	if err == nil {
		root := a.command()
		plugincmd.AddOffered(root, a.Host)
		err = frame.Execute(ctx, process, root, a.applyFlags)
	}
	if errors.Is(err, host.ErrNoModel) {
		err = frame.BadConfig.Errorf("%w", err)
	}
	return frame.Report(process, err)
}

// app is one run of the command line.
type app struct {
	*host.Host
	remote *remote.Program
}

func newApp(process Process) *app {
	a := &app{Host: &host.Host{Process: process}, remote: &remote.Program{Process: process, Name: "openclaw"}}
	a.remote.Local = a.agentLocally
	return a
}

func (a *app) command() *cobra.Command {
	root := frame.Root("openclaw", "A self-hosted assistant that lives in your chat apps.\nWith no command, it chats in this terminal.", &a.remote.Profile, &a.remote.Dev)
	root.RunE = func(cmd *cobra.Command, _ []string) error { return a.chat(cmd.Context()) }
	root.PersistentFlags().StringVar(&a.LogLevel, "log-level", "", "debug, info, warn or error")
	gateway := serve.Command(a.Host, frame.Version())
	gateway.Aliases = []string{"daemon"}
	gateway.AddCommand(service.Commands(a.Host)...)
	frame.Merge(root, gateway, a.pairingCommand())
	frame.Merge(root, manage.Commands(a.Host)...)
	frame.Merge(root, mcpcmd.Command(a.Host), plugincmd.Command(a.Host))
	frame.Merge(root, backupcmd.Command(a.Host), movein.Command(a.Host))
	frame.Merge(root, skillcmd.Commands(a.Host)...)
	frame.Merge(root, a.remote.Commands()...)
	movein.OfferBefore(a.Host, root, gateway)
	return root
}

// applyFlags hands the global flags to the local commands.
func (a *app) applyFlags() {
	if a.remote.Profile != "" || a.remote.Dev { // or else a plugin's command has read them itself
		a.Profile, a.Dev = a.remote.Profile, a.remote.Dev
	}
	a.FindPluginsOnDemand()
}
