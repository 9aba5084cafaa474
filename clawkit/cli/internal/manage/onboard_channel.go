package manage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
)

const ownerWait = 3 * time.Minute

func (o *onboarding) chooseChannel(ctx context.Context) error {
	if o.skipChannels {
		return nil
	}
	return o.untilItWorks(ctx, o.tryChannel, func() { o.app, o.appToken, o.owner, o.appFailed = "", "", "", true })
}

func (o *onboarding) tryChannel(ctx context.Context) (err error) {
	if o.app == "" && o.interactive() {
		if o.app, err = o.ask(ctx, "Chat app ("+strings.Join(o.channelNames(), ", ")+")", "none"); err != nil {
			return err
		}
	}
	a := newAccount{account: account{channel: strings.ToLower(o.app), id: channel.DefaultAccount}, token: o.appToken, settings: map[string]string{},
		interactive: o.interactive(), onboarding: true}
	if a.channel == "" && o.owner+o.appToken != "" {
		return errors.New("name the chat app with --channel")
	} else if a.channel == "" || a.channel == "none" {
		return nil
	}
	app, ok := plugin.Channels.Get(&o.Plugins, a.channel)
	if !ok {
		return o.noSuchChannel(a.channel)
	}
	maps.Copy(a.settings, o.appSettings)
	draft, err := o.draft()
	if err != nil {
		return err
	}
	if err := o.findToken(ctx, draft, app, &a); err != nil {
		return err
	}
	if err := o.completeFields(ctx, draft, app, &a); err != nil {
		return err
	}
	if err := o.writeAccount(draft, app, a); err != nil {
		return err
	}
	_, name, err := o.tryAccount(ctx, draft, app, a)
	if err != nil {
		return err
	}
	o.say("The %s%s works.", a.account, name)
	owner, err := o.chooseOwner(ctx, draft, app, a.account)
	if err != nil {
		return err
	}
	o.changes = append(o.changes, func(e *config.Editor) error {
		if err := o.writeAccount(e, app, a); err != nil || owner == "" {
			return err
		}
		return makeOwner(e, app, a.account, owner)
	})
	return nil
}

func makeOwner(e *config.Editor, app plugin.Channel, a account, id string) error {
	return errors.Join(admit(e, app, a, id), include(e, "commands.ownerAllowFrom", a.channel+":"+id))
}

// ownerID reads an id as an allowlist would.
func ownerID(app plugin.Channel, a account, typed string) (string, error) {
	switch id := strings.TrimPrefix(strings.TrimSpace(typed), a.channel+":"); {
	case id == "" || strings.Contains(id, "*"):
		return "", errors.New("the owner is one user id")
	case app.SenderID != nil:
		return app.SenderID(id)
	default:
		return id, nil
	}
}

// findToken takes the token from the app's variable if nothing else gives one. After a failure it offers to replace what it found.
func (o *onboarding) findToken(ctx context.Context, draft *config.Editor, app plugin.Channel, a *newAccount) error {
	f, ok := tokenField(app)
	if !ok || cmp.Or(a.token, a.settings[f.Key], a.settings[f.FileKey]) != "" {
		return nil
	}
	saved := hasField(draft, a.section(draft, app), f)
	a.useEnv = !saved && draft.HasVariable(f.Env)
	switch found := saved || a.useEnv; {
	case !found && o.silent && f.Required:
		return fmt.Errorf("the %s of %s is missing; give it with --channel-token", f.Key, a.channel)
	case found && o.appFailed && o.confirm(ctx, "Replace the "+f.Key+" that was found?") == nil:
		a.useEnv, a.askAgain = false, true
	}
	return nil
}

// admit keeps the senders that an account inherits, as a list of its own replaces the channel's.
func admit(e *config.Editor, app plugin.Channel, a account, id string) (err error) {
	shared, _ := a.sections(e)
	path := a.section(e, app) + ".allowFrom"
	if inherited := (json.RawMessage{}); !e.Has(path) && e.Get(shared+".allowFrom", &inherited) == nil {
		err = e.Set(path, inherited)
	}
	return errors.Join(err, include(e, path, id))
}

func include(e *config.Editor, path, item string) error {
	var items []json.RawMessage // an id may be written as a number
	if e.Get(path, &items) == nil && slices.ContainsFunc(items, func(other json.RawMessage) bool { return strings.Trim(string(other), `"`) == item }) {
		return nil
	}
	return e.Append(path, item)
}

// chooseOwner returns an id that can match a sender, or "". A slip does not cost the answers before it.
func (o *onboarding) chooseOwner(ctx context.Context, draft *config.Editor, app plugin.Channel, a account) (id string, err error) {
	cfg, err := draft.Load(ctx)
	if err != nil {
		return "", err
	}
	err = o.untilItWorks(ctx, func(ctx context.Context) (err error) {
		if o.owner == "" && o.interactive() {
			o.owner, err = o.findOwner(ctx, cfg, a)
		}
		if id = ""; err == nil && strings.TrimSpace(o.owner) != "" {
			id, err = ownerID(app, a, o.owner)
		}
		return err
	}, func() { o.owner = "" })
	if err == nil && id == "" && !cfg.Gate.HasOwner() {
		o.say("No owner is set. Write to the bot once it runs, and enter its code with: %s pairing approve %s <code> --owner", o.Program(), a.channel)
	}
	return id, err
}

// findOwner returns "" if nobody writes, or not the person at the terminal.
func (o *onboarding) findOwner(ctx context.Context, cfg *config.Config, a account) (string, error) {
	if id, err := o.ask(ctx, "Your user id there (leave it empty to find it by writing to the bot)", ""); id != "" || err != nil {
		return id, err
	}
	configured, _ := a.in(cfg)
	ch, err := o.Channel(configured, slog.New(slog.DiscardHandler))
	if err != nil || webhookPath(ch) != "" { // its messages come only through a running gateway
		return "", err
	}
	o.say("Send the bot a direct message now, or press Ctrl-C to skip this.")
	listening, stop := signal.NotifyContext(ctx, os.Interrupt)
	listening, cancel := context.WithTimeout(listening, ownerWait)
	first := &firstMessage{found: cancel}
	err = ch.Run(listening, first)
	cancel()
	stop()
	if m := first.message; m.Sender != "" {
		question := fmt.Sprintf("%q (id %s) wrote %.60q. Is that you? The owner can run commands on this machine.", cmp.Or(m.Untrusted.SenderName, "Someone"), m.Sender, m.Untrusted.Text)
		if o.confirm(ctx, question) == nil {
			return m.Sender, nil
		}
		return "", nil
	}
	return "", err
}

// firstMessage looks at the newest direct message and takes none, so that the app keeps them for the gateway.
type firstMessage struct {
	message channel.Inbound
	found   func()
}

func (f *firstMessage) Receive(_ context.Context, messages ...channel.Inbound) error {
	for _, m := range messages {
		if m.IsDirect() {
			f.message = m
			f.found()
		}
	}
	return errors.New("left for the gateway")
}

func (*firstMessage) Health(error) {}

// Nothing is remembered, so that the gateway's first run starts from its own place in the app's history.
func (*firstMessage) Recall(context.Context, string) ([]byte, error) { return nil, nil }
func (*firstMessage) Remember(context.Context, string, []byte) error { return nil }
