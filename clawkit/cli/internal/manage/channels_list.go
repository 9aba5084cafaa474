package manage

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/route"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
)

// webchat is the gateway's own chat, which needs no plugin and no account.
const webchat = "webchat"

func (m *manager) listChannels(ctx context.Context, all bool) error {
	type entry struct {
		Channel     string       `json:"id"`
		Account     string       `json:"accountId,omitempty"`
		State       string       `json:"state"`
		DMPolicy    route.Policy `json:"dmPolicy,omitempty"`
		GroupPolicy route.Policy `json:"groupPolicy,omitempty"`
		Error       string       `json:"error,omitempty"`
	}
	e, err := config.Open(m.ConfigOptions())
	if err != nil {
		return err
	}
	cfg, err := e.Load(ctx)
	if err != nil {
		return err
	}
	entries := []entry{}
	listed := func(a account) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return e.Channel == a.channel && (a.id == "" || e.Account == a.id) })
	}
	for _, a := range cfg.Accounts {
		access := cfg.Gate.Accounts[route.Account{Channel: a.Channel, ID: a.Config.Account}]
		found := entry{a.Channel, a.Config.Account, "configured", access.DMPolicy, access.GroupPolicy, ""}
		if a.Err != nil {
			found.State, found.Error = "incomplete", a.Err.Error()
		}
		entries = append(entries, found)
	}
	for _, key := range keysAt(e, "channels") {
		name, state := strings.ToLower(key), "disabled"
		if key == "defaults" || key == "modelByChannel" || name == webchat {
			continue
		} else if !slices.Contains(m.channelNames(), name) {
			state = "unsupported"
		}
		ids := keysAt(e, config.Path("channels", key, "accounts"))
		if len(ids) == 0 {
			ids = []string{channel.DefaultAccount}
		}
		for _, id := range ids {
			if id = sessionkey.AccountID(id); !listed(account{name, id}) {
				entries = append(entries, entry{Channel: name, Account: id, State: state})
			}
		}
	}
	if all {
		for _, name := range m.channelNames() {
			if !listed(account{channel: name}) {
				entries = append(entries, entry{Channel: name, State: "available"})
			}
		}
		entries = append(entries, entry{Channel: webchat, State: "built in"})
	}
	rows := []string{row("CHANNEL", "ACCOUNT", "DIRECT CHATS", "GROUPS", "STATE")}
	for _, e := range entries {
		rows = append(rows, row(e.Channel, cmp.Or(e.Account, "-"), string(cmp.Or(e.DMPolicy, "-")), string(cmp.Or(e.GroupPolicy, "-")), cmp.Or(e.Error, e.State)))
	}
	if len(entries) == 0 {
		rows = []string{"There is no chat account. Add one with: " + m.Program() + " channels add <" + strings.Join(m.channelNames(), "|") + ">"}
	}
	return m.show(entries, rows)
}

func (m *manager) capabilitiesCommand() *cobra.Command {
	type entry struct {
		ID            string   `json:"id"`
		Name          string   `json:"name"`
		Limit         int      `json:"textLimit"`
		Can           []string `json:"capabilities"`
		TestedAgainst string   `json:"testedAgainst"`
		AfterDowntime string   `json:"afterDowntime"`
	}
	var only string
	cmd := m.command("capabilities [channel]", "Show what each chat app can do, or one", cobra.MaximumNArgs(1), func(_ context.Context, args []string) error {
		if only = cmp.Or(channelNamed(only, args), "all"); only != "all" && !slices.Contains(m.channelNames(), only) {
			return m.noSuchChannel(only)
		}
		entries, rows, manifests := []entry{}, []string{row("CHANNEL", "CAN DO")}, m.Plugins.Manifests()
		for _, app := range plugin.Channels.All(&m.Plugins) {
			if only != "all" && only != app.Name {
				continue
			}
			ch, err := app.Value.New(plugin.ChannelConfig{Account: channel.DefaultAccount, Settings: []byte("{}"), Logger: slog.New(slog.DiscardHandler)})
			if err != nil {
				return fmt.Errorf("the channel %s cannot describe itself: %w", app.Name, err)
			}
			manifest := manifests[slices.IndexFunc(manifests, func(p plugin.Manifest) bool { return p.ID == app.Plugin })]
			can := capabilities(ch)
			entries = append(entries, entry{app.Name, cmp.Or(manifest.Name, app.Name), ch.Info().Chunk.Limit, list(can), app.Value.TestedAgainst, app.Value.AfterDowntime})
			rows = append(rows, row(app.Name, strings.Join(can, ", ")))
		}
		return m.show(entries, rows)
	})
	cmd.Flags().StringVar(&only, "channel", "", "the chat app")
	return cmd
}

func capabilities(ch channel.Channel) (can []string) {
	info := ch.Info()
	for _, c := range []struct {
		name string
		has  bool
	}{
		{"groups", info.Groups}, {"threads", info.Threads}, {"files in", is[channel.Opener](ch)}, {"files out", info.MaxFile > 0},
		{"typing", is[channel.Typer](ch)}, {"reactions", is[channel.Reactor](ch)}, {"previews", is[channel.Editor](ch) && info.EditEvery > 0},
		{"buttons", info.Buttons}, {"polls", info.Polls}, {"command menu", is[channel.Menu](ch)},
	} {
		if c.has {
			can = append(can, c.name)
		}
	}
	return can
}

func is[T any](ch channel.Channel) bool {
	_, ok := ch.(T)
	return ok
}
