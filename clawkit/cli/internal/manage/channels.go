package manage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
)

func (m *manager) channelsCommand() *cobra.Command {
	var all bool
	list := m.command("list", "List the chat accounts in the config", cobra.NoArgs, func(ctx context.Context, _ []string) error { return m.listChannels(ctx, all) })
	list.Flags().BoolVar(&all, "all", false, "also list the apps that have no account")
	return frame.Group("channels", "List, add and remove chat accounts", list, m.capabilitiesCommand(),
		m.addChannelCommand(), m.removeChannelCommand(), m.loginCommand(), m.logoutCommand())
}

func (m *manager) channelNames() (names []string) {
	for _, entry := range plugin.Channels.All(&m.Plugins) {
		names = append(names, entry.Name)
	}
	return names
}

func (m *manager) noSuchChannel(name string) error {
	return fmt.Errorf("this build has no channel %q; use one of %s", name, strings.Join(m.channelNames(), ", "))
}

// account names one account of a chat app.
type account struct{ channel, id string }

func (a account) String() string { return fmt.Sprintf("%s account %q", a.channel, a.id) }

func channelNamed(flag string, args []string) string {
	return strings.ToLower(strings.TrimSpace(cmp.Or(flag, strings.Join(args, ""))))
}

// forAccount adds --channel, which may also be the argument, and --account.
func (m *manager) forAccount(cmd *cobra.Command, a *account) *cobra.Command {
	complete := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return m.channelNames(), cobra.ShellCompDirectiveNoFileComp
	}
	cmd.Flags().StringVar(&a.channel, "channel", "", "the chat app")
	cmd.Flags().StringVar(&a.id, "account", channel.DefaultAccount, "the account's id")
	_ = cmd.RegisterFlagCompletionFunc("channel", complete)
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		a.channel, a.id = channelNamed(a.channel, args), sessionkey.AccountID(a.id)
		if a.channel == "" {
			return fmt.Errorf("name the chat app with --channel: %s", strings.Join(m.channelNames(), ", "))
		}
		return nil
	}
	return completing(complete, cmd)
}

// sections returns the paths of the account's channel, and of its own entry there. Neither has to exist.
func (a account) sections(e *config.Editor) (shared, own string) {
	shared = keyFor(e, "channels", a.channel, strings.ToLower)
	return shared, keyFor(e, shared+".accounts", a.id, sessionkey.AccountID)
}

// in returns the account if it is enabled in cfg.
func (a account) in(cfg *config.Config) (config.Account, bool) {
	for _, found := range cfg.Accounts {
		if found.Channel == a.channel && found.Config.Account == a.id {
			return found, true
		}
	}
	return config.Account{}, false
}

func (m *manager) removeChannelCommand() *cobra.Command {
	var a account
	var erase bool
	cmd := m.editing("remove [channel]", "Turn a chat account off, or delete its settings", cobra.MaximumNArgs(1), func(ctx context.Context, _ []string) error {
		if !erase {
			return m.turnOff(ctx, a)
		}
		return m.edit(ctx, func(e *config.Editor) (string, error) {
			return fmt.Sprintf("Deleted the %s.", a), m.removeAccount(ctx, e, a, true)
		})
	})
	cmd.Flags().BoolVar(&erase, "delete", false, "delete its settings too")
	return m.forAccount(cmd, &a)
}

func (m *manager) turnOff(ctx context.Context, a account) error {
	return m.edit(ctx, func(e *config.Editor) (string, error) {
		return fmt.Sprintf("Turned off the %s. Its settings stay; `channels remove --delete` removes them.", a), m.removeAccount(ctx, e, a, false)
	})
}

func (m *manager) removeAccount(ctx context.Context, e *config.Editor, a account, erase bool) error {
	cfg, err := e.Load(ctx)
	if err != nil {
		return err
	}
	shared, own := a.sections(e)
	app, _ := plugin.Channels.Get(&m.Plugins, a.channel)
	_, enabled := a.in(cfg)
	entries, sharesSecret := len(keysAt(e, shared+".accounts")), hasField(e, shared, app.Credentials()...)
	_, defaultRuns := account{a.channel, channel.DefaultAccount}.in(cfg)
	isDefault := a.id == channel.DefaultAccount
	switch {
	case !e.Has(own) && !enabled && (!isDefault || !e.Has(shared) || entries > 0):
		return fmt.Errorf("there is no %s; see: %s channels list", a, m.Program())
	case !erase && entries == 0:
		return e.Set(shared+".enabled", false)
	case !erase:
		return e.Set(own+".enabled", false)
	case entries == 0, entries == 1 && e.Has(own) && (isDefault || !defaultRuns && !sharesSecret):
		return e.Unset(shared)
	case !isDefault:
		return e.Unset(own)
	}
	// The default account's secrets are in the channel's section, or in the environment.
	errs := []error{e.Unset(own)}
	for _, s := range app.Credentials() {
		errs = append(errs, unsetField(e, shared, s))
	}
	if cfg, err := e.Load(ctx); err == nil {
		if _, remains := a.in(cfg); remains {
			errs = append(errs, e.Set(own+".enabled", false))
		}
	}
	return errors.Join(errs...)
}

func hasField(e *config.Editor, section string, fields ...plugin.Field) bool {
	return slices.ContainsFunc(fields, func(s plugin.Field) bool {
		return e.Has(section+"."+s.Key) || s.FileKey != "" && e.Has(section+"."+s.FileKey) ||
			slices.ContainsFunc(s.Aliases, func(key string) bool { return e.Has(section + "." + key) })
	})
}

func unsetField(e *config.Editor, section string, f plugin.Field) (err error) {
	for _, key := range append([]string{f.Key, f.FileKey}, f.Aliases...) {
		if key != "" {
			err = errors.Join(err, e.Unset(section+"."+key))
		}
	}
	return err
}
