package manage

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/workspace"
)

// Setup takes the steps of onboard one at a time, for a person who is not at this terminal.
// It says what it has done on its host's output.
type Setup struct{ *manager }

// NewSetup returns one for a single step.
func NewSetup(h *host.Host) Setup { return Setup{&manager{Host: h}} }

// Choices fills in all of the status but HasOwner and Import.
func (s Setup) Choices(ctx context.Context, cfg *config.Config) (status protocol.SetupStatusResult) {
	if agent, err := FindAgent(cfg, cfg.Router.DefaultAgent()); err == nil {
		status.Model, _ = s.findPrimary(ctx, cfg, agent) // there may be none
	}
	for _, id := range cfg.Providers() {
		status.Providers = append(status.Providers, protocol.ProviderChoice{ID: id, UsualModel: strings.TrimPrefix(config.UsualModel(id), id+"/")})
	}
	for _, entry := range plugin.Channels.All(&s.Plugins) {
		app := protocol.AppChoice{ID: entry.Name, Advice: entry.Value.Setup, Links: entry.Value.Login != nil}
		for _, f := range entry.Value.Fields {
			app.Fields = append(app.Fields, protocol.AppField{Key: f.Key, Help: f.Help, Secret: f.Kind == plugin.Secret, Required: f.Required, Advanced: !f.Asked()})
		}
		status.Apps = append(status.Apps, app)
	}
	return status
}

// Model tests a model and saves it. On a first run it also gives the workspace its notes.
func (s Setup) Model(ctx context.Context, p protocol.SetupModelParams) error {
	o := &onboarding{manager: s.manager, silent: true, provider: p.Provider, model: strings.TrimSpace(p.Model), key: strings.TrimSpace(p.APIKey), baseURL: strings.TrimSpace(p.BaseURL)}
	o.changes = []change{o.settings}
	before, agent, err := o.loadAgent(ctx)
	for _, step := range []func(context.Context) error{o.chooseModel, o.save} {
		if err == nil {
			err = step(ctx)
		}
	}
	if err != nil || !before.Missing {
		return err
	}
	return (&workspace.Workspace{Dir: agent.Workspace}).Seed(usualName)
}

func accountOf(ref protocol.AccountRef) account {
	return account{strings.ToLower(ref.Channel), sessionkey.AccountID(ref.AccountID)}
}

// AddChannel tests an account and saves it. One that needs a login is linked through person.
func (s Setup) AddChannel(ctx context.Context, p protocol.ChannelsAddParams, person plugin.Terminal) error {
	a := newAccount{account: accountOf(p.AccountRef), settings: map[string]string{}, person: person}
	app, ok := plugin.Channels.Get(&s.Plugins, a.channel)
	if !ok {
		return s.noSuchChannel(a.channel)
	}
	maps.Copy(a.settings, p.Settings)
	maps.DeleteFunc(a.settings, func(_, value string) bool { return strings.TrimSpace(value) == "" })
	return s.addAccount(ctx, app, a)
}

// RemoveChannel turns an account off.
func (s Setup) RemoveChannel(ctx context.Context, ref protocol.AccountRef) error {
	return s.turnOff(ctx, accountOf(ref))
}

// Owner names an owner in the config.
func (s Setup) Owner(ctx context.Context, who protocol.SenderRef) error {
	a := accountOf(who.AccountRef)
	app, draft, err := s.openApp(a)
	if err != nil {
		return err
	}
	_, loadErr := a.load(ctx, draft)
	id, err := ownerID(app, a, who.SenderID)
	if err = errors.Join(loadErr, err); err != nil {
		return err
	}
	return s.edit(ctx, func(e *config.Editor) (string, error) {
		return a.channel + ":" + id + " is now an owner.", makeOwner(e, app, a, id)
	})
}
