package manage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
)

// newAccount is what "channels add" was told.
type newAccount struct {
	account
	token, name     string
	useEnv, noProbe bool
	// install is whether a missing plugin may be installed unasked.
	install bool
	// interactive is whether a person can be asked.
	interactive bool
	// person, if set, is who links the account, in place of the one at the terminal.
	person plugin.Terminal
	// askAgain is whether what the config holds has failed.
	askAgain, onboarding bool
	// settings holds values by the plugin's own keys.
	settings map[string]string
}

func (m *manager) addChannelCommand() *cobra.Command {
	var a newAccount
	var cmd *cobra.Command
	cmd = m.editing("add [channel]", "Add a chat account or change one, after testing it", cobra.MaximumNArgs(1), func(ctx context.Context, _ []string) error {
		app, ok := plugin.Channels.Get(&m.Plugins, a.channel)
		if !ok {
			return m.noSuchChannel(a.channel)
		}
		a.settings = map[string]string{}
		for key := range keysOf(app) {
			if flag := cmd.Flags().Lookup(flagFor(a.channel, key)); flag != nil && flag.Changed {
				a.settings[key] = flag.Value.String()
			}
		}
		return m.addAccount(ctx, app, a)
	})
	flags := m.forAccount(cmd, &a.account).Flags()
	flags.StringVar(&a.token, "token", "", "the account's token; without it, you are asked")
	flags.StringVar(&a.name, "name", "", "a label for the account")
	flags.BoolVar(&a.useEnv, "use-env", false, "take the token from the app's usual variables")
	flags.BoolVar(&a.noProbe, "no-probe", false, "save without testing")
	m.addAppFlags(flags)
	cmd.Long = cmd.Short + ".\nTo see an app's own flags, name it before --help."
	return cmd
}

func (m *manager) addAccount(ctx context.Context, app plugin.Channel, a newAccount) error {
	// Asking and testing take long, so they work on a draft that holds no lock.
	draft, err := config.Open(m.ConfigOptions())
	if err != nil {
		return err
	}
	_, a.interactive = m.terminal()
	if err := m.completeFields(ctx, draft, app, &a); err != nil {
		return err
	}
	if err := m.writeAccount(draft, app, a); err != nil {
		return err
	}
	ch, name, err := m.tryAccount(ctx, draft, app, a)
	if err != nil {
		return fmt.Errorf("%w\nNothing was changed", err)
	}
	advice := m.nextStep(ch)
	if a.noProbe && app.Login != nil {
		advice += fmt.Sprintf("\nUnless it is linked already, run: %s channels login --channel %s --account %s", m.Program(), a.channel, a.id)
	}
	return m.edit(ctx, func(e *config.Editor) (string, error) {
		return fmt.Sprintf("Saved the %s%s. %s", a.account, name, advice), m.writeAccount(e, app, a)
	})
}

// nextStep says how the first message gets through. The channel may be nil.
func (m *manager) nextStep(ch channel.Channel) (advice string) {
	if path := webhookPath(ch); path != "" {
		advice = "The app must reach the gateway over HTTPS at " + path + ". "
	}
	if ch != nil && ch.Info().Personal {
		return advice + "It answers only the senders in its allowFrom."
	}
	return advice + "Write to it; a new sender gets a code for: " + m.Program() + " pairing approve"
}

func webhookPath(ch channel.Channel) string {
	if hook, ok := ch.(channel.Webhook); ok {
		return hook.WebhookPath()
	}
	return ""
}

// section is where the account's own settings go.
func (a account) section(e *config.Editor, app plugin.Channel) string {
	shared, own := a.sections(e)
	alone := len(keysAt(e, shared+".accounts")) == 0
	if a.id == channel.DefaultAccount && (alone || hasField(e, shared, app.Credentials()...) && !hasField(e, own, app.Credentials()...)) {
		return shared
	}
	return own
}

func (m *manager) writeAccount(e *config.Editor, app plugin.Channel, a newAccount) error {
	section := a.section(e, app)
	shared, own := a.sections(e)
	var errs []error
	switch alone := section == shared && len(keysAt(e, shared+".accounts")) == 0; {
	case isOff(e, shared) && !alone:
		return fmt.Errorf("the whole channel is off; run this first: %s config set %s.enabled true", m.Program(), shared)
	case isOff(e, own):
		errs = append(errs, e.Set(own+".enabled", true))
	case isOff(e, section) || !e.Has(section):
		errs = append(errs, e.Set(section+".enabled", true))
	}
	if a.name != "" {
		errs = append(errs, e.Set(section+".name", a.name))
	}
	for _, key := range slices.Sorted(maps.Keys(a.settings)) {
		errs = append(errs, m.writeField(e, section, app, key, strings.TrimSpace(a.settings[key])))
	}
	return errors.Join(errs...)
}

func isOff(e *config.Editor, section string) bool {
	enabled := true
	return e.Get(section+".enabled", &enabled) == nil && !enabled
}

// tryAccount returns the account's name in its app, ready to follow its id. An untested account may have no channel.
func (m *manager) tryAccount(ctx context.Context, draft *config.Editor, app plugin.Channel, a newAccount) (channel.Channel, string, error) {
	configured, err := a.load(ctx, draft)
	if err != nil {
		return nil, "", err
	}
	ch, err := m.Channel(configured, slog.New(slog.DiscardHandler))
	if _, unset := errors.AsType[*config.SecretError](err); unset && a.noProbe {
		return nil, "", nil
	}
	prober, ok := ch.(channel.Prober)
	if !ok || a.noProbe {
		return ch, "", err
	}
	name, err := prober.Probe(ctx)
	if err != nil && app.Login != nil && (a.interactive || a.person != nil) && !m.dryRun {
		if err = m.login(ctx, a, m.ChannelConfig(configured, slog.New(slog.DiscardHandler))); err == nil {
			a.interactive, a.person = false, nil
			return m.tryAccount(ctx, draft, app, a) // anew, as the login may have replaced the plugin
		}
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return ch, "", nil
	} else if err != nil {
		return nil, "", fmt.Errorf("the test of the %s failed: %w (`channels add --no-probe` saves it untested)", a.account, err)
	}
	return ch, " (" + name + ")", nil
}

func (a account) load(ctx context.Context, draft *config.Editor) (config.Account, error) {
	cfg, err := draft.Load(ctx)
	if err != nil {
		return config.Account{}, err
	}
	configured, enabled := a.in(cfg)
	if !enabled {
		err = fmt.Errorf("the %s would not start; see whether plugins turns it off, or another account has its token", a)
	}
	return configured, err
}
