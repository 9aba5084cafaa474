package manage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/mdp/qrterminal/v3"
	"github.com/spf13/cobra"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/plugincmd"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
)

func (m *manager) loginCommand() *cobra.Command {
	var a newAccount
	cmd := m.forAccount(m.command("login [channel]", "Link a chat account, such as by a QR code", cobra.MaximumNArgs(1), func(ctx context.Context, _ []string) error {
		app, draft, err := m.openApp(a.account)
		if err != nil {
			return err
		} else if app.Login == nil {
			return fmt.Errorf("%s has no login; set it up with: %s channels add %[1]s", a.channel, m.Program())
		}
		if err := m.writeAccount(draft, app, a); err != nil {
			return err
		}
		settings, err := m.settingsOf(ctx, draft, a.account)
		if err == nil {
			err = m.login(ctx, a, settings)
		}
		if err != nil {
			return err
		}
		loginTerminal{m}.Say(fmt.Sprintf("Linked the %s.", a.account))
		return m.edit(ctx, func(e *config.Editor) (string, error) { return "Added it to the config.", m.writeAccount(e, app, a) })
	}), &a.account)
	cmd.Flags().BoolVarP(&a.install, "yes", "y", false, "install the app's plugin, if it needs one, without asking")
	return cmd
}

// missingPlugin is the error of a stand-in for a plugin that is a program of its own.
type missingPlugin interface {
	error
	// PluginSource is the program's Go package.
	PluginSource() string
}

// login links an account, and first offers to install its plugin if there is only a stand-in.
func (m *manager) login(ctx context.Context, a newAccount, settings plugin.ChannelConfig) error {
	person := cmp.Or[plugin.Terminal](a.person, loginTerminal{m})
	link := func() error {
		if app, _ := plugin.Channels.Get(&m.Plugins, a.channel); app.Login != nil {
			return app.Login(ctx, settings, person)
		}
		return fmt.Errorf("%s has no login; see: %s plugins list", a.channel, m.Program())
	}
	err := link()
	missing, ok := errors.AsType[missingPlugin](err)
	if !ok {
		return err
	}
	err = plugincmd.InstallMissing(ctx, m.Host, missing.PluginSource(), func(question string) error {
		if a.install {
			return nil
		} else if _, ok := m.terminal(); !ok && a.person == nil {
			return fmt.Errorf("%s There is no terminal to ask in; add --yes", question)
		}
		return person.Confirm(ctx, question)
	})
	if err != nil {
		return err
	}
	m.FindPluginsOnDemand()
	return link()
}

func (m *manager) logoutCommand() *cobra.Command {
	var a account
	return m.forAccount(m.command("logout [channel]", "Unlink a chat account, and forget its keys", cobra.MaximumNArgs(1), func(ctx context.Context, _ []string) error {
		app, draft, err := m.openApp(a)
		if err != nil {
			return err
		} else if app.Logout == nil {
			return fmt.Errorf("%s has no login; delete its settings with: %s channels remove %[1]s --delete", a.channel, m.Program())
		}
		// The draft is not saved. It makes an account that is off, or gone from the config, reachable.
		if err := m.writeAccount(draft, app, newAccount{account: a}); err != nil {
			return err
		}
		settings, err := m.settingsOf(ctx, draft, a)
		if err == nil {
			err = app.Logout(ctx, settings)
		}
		if err != nil {
			return err
		}
		return m.show(map[string]bool{"ok": true}, []string{fmt.Sprintf("Unlinked the %s.", a)})
	}), &a)
}

func (m *manager) openApp(a account) (plugin.Channel, *config.Editor, error) {
	app, ok := plugin.Channels.Get(&m.Plugins, a.channel)
	if !ok {
		return app, nil, m.noSuchChannel(a.channel)
	}
	draft, err := config.Open(m.ConfigOptions())
	return app, draft, err
}

func (m *manager) settingsOf(ctx context.Context, draft *config.Editor, a account) (plugin.ChannelConfig, error) {
	configured, err := a.load(ctx, draft)
	if err != nil {
		return plugin.ChannelConfig{}, err
	}
	return m.ChannelConfig(configured, host.Console(m.Stderr, slog.LevelWarn)), configured.Err
}

// loginTerminal writes beside the prompts, so that --json stays JSON.
type loginTerminal struct{ *manager }

func (t loginTerminal) Say(text string) { host.Console(t.Stderr, slog.LevelInfo).Info(text) }

func (t loginTerminal) ShowQR(text string) {
	qrterminal.GenerateHalfBlock(text, qrterminal.L, t.Stderr)
}

func (t loginTerminal) Confirm(ctx context.Context, question string) error {
	if _, ok := t.terminal(); !ok {
		return fmt.Errorf("there is no terminal to ask in: %s", question)
	}
	return t.confirm(ctx, question)
}
