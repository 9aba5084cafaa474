package manage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/service"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/workspace"
)

const usualName = "Assistant"

// onboarding is one run of the wizard. A flag answers its question beforehand.
type onboarding struct {
	*manager
	silent bool

	provider, model, key, baseURL string
	// keyFlags names the provider of each --<provider>-api-key.
	keyFlags []string

	app, appToken, owner string
	appSettings          map[string]string
	appFailed            bool

	workspace, name       string
	port                  uint16
	bind, token, password string

	daemon, skipDaemon, skipChannels, skipNotes bool

	// changes have passed their tests, and are saved together at the end.
	changes []change
}

type change func(*config.Editor) error

// Onboard runs the wizard, if there is a person to answer it, and reports whether it did.
func Onboard(ctx context.Context, h *host.Host) (bool, error) {
	o := &onboarding{manager: &manager{Host: h}}
	if !o.interactive() {
		return false, nil
	}
	return true, o.run(ctx)
}

func (m *manager) onboardCommand() *cobra.Command {
	o := &onboarding{manager: m}
	cmd := &cobra.Command{Use: "onboard", Aliases: []string{"setup", "configure"}, Short: "Set up a model, a chat app, the workspace and the service", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) }}
	f := cmd.Flags()
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if provider, ok := strings.CutSuffix(name, "-api-key"); ok { // OpenClaw has one such flag for each provider
			o.keyFlags, name = append(o.keyFlags, provider), "api-key"
		}
		return pflag.NormalizedName(cmp.Or(map[string]string{"custom-model-id": "model", "no-install-daemon": "skip-daemon"}[name], name))
	})
	f.BoolVar(&o.silent, "non-interactive", false, "ask nothing")
	f.Bool("accept-risk", false, "accepted for OpenClaw's scripts")
	f.StringVar(&o.provider, "auth-choice", "", "the provider, or skip")
	f.StringVar(&o.model, "model", "", "the model, if not the provider's usual one")
	f.StringVar(&o.key, "api-key", "", "the provider's key; its variable keeps it out of the process list")
	f.StringVar(&o.baseURL, "custom-base-url", "", "the address of a server that speaks OpenAI's API")
	f.StringVar(&o.app, "channel", "", "the chat app")
	f.StringVar(&o.appToken, "channel-token", "", "its token, if that is not in the app's usual variable")
	f.StringToStringVar(&o.appSettings, "channel-set", nil, "its other settings, as key=value")
	f.StringVar(&o.owner, "owner", "", "your user id in that app")
	f.BoolVar(&o.skipChannels, "skip-channels", false, "add no chat app")
	f.StringVar(&o.workspace, "workspace", "", "the agent's directory")
	f.StringVar(&o.name, "agent-name", "", "what the assistant is called")
	f.BoolVar(&o.skipNotes, "skip-bootstrap", false, "write no notes into the workspace")
	f.Uint16Var(&o.port, "gateway-port", 0, "the port to listen on")
	f.StringVar(&o.bind, "gateway-bind", "", "loopback, lan, tailnet or auto")
	f.StringVar(&o.token, "gateway-token", "", "the token that clients log in with; else one is generated")
	f.StringVar(&o.password, "gateway-password", "", "a password in its place")
	f.BoolVar(&o.daemon, "install-daemon", false, "run the gateway as a service")
	f.BoolVar(&o.skipDaemon, "skip-daemon", false, "install no service")
	return cmd
}

func (o *onboarding) run(ctx context.Context) error {
	if o.token != "" && o.password != "" {
		return frame.Usage.Errorf("give --gateway-token or --gateway-password, not both")
	}
	o.changes = append(o.changes, o.settings)
	for _, step := range []func(context.Context) error{o.check, o.chooseModel, o.chooseChannel, o.save} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("%w\nNothing was saved", err)
		}
	}
	cfg, agent, err := o.loadAgent(ctx)
	if err != nil {
		return err
	}
	o.say("Saved %s.", cfg.File)
	if !o.skipNotes {
		if err := (&workspace.Workspace{Dir: agent.Workspace}).Seed(cmp.Or(o.name, usualName)); err != nil {
			return err
		}
		o.say("The assistant's notes, which you can edit, are in %s.", agent.Workspace)
	}
	if !o.daemon && !o.skipDaemon && o.interactive() {
		o.daemon = o.confirm(ctx, "Keep the gateway running as a service?") == nil
	}
	next := fmt.Sprintf("Start the gateway with `%s gateway`", o.Program())
	if o.daemon && !o.skipDaemon {
		if err := service.Install(ctx, o.Host); err != nil {
			return fmt.Errorf("the rest is set up, but not the service: %w", err)
		}
		next = fmt.Sprintf("See how it is doing with `%s status`", o.Program())
	}
	address, err := cfg.Gateway.URL()
	o.say("%s, or chat here with `%s`.\nIts address is %s/", next, o.Program(), strings.Replace(address, "ws", "http", 1))
	return err
}

// settings writes the flags that need no test.
func (o *onboarding) settings(e *config.Editor) (err error) {
	set := func(given bool, path string, value any) {
		if given {
			err = errors.Join(err, e.Set(path, value))
		}
	}
	set(!e.Has("gateway.mode"), "gateway.mode", "local")
	set(o.port != 0, "gateway.port", o.port)
	set(o.bind != "", "gateway.bind", o.bind)
	for mode, secret := range map[string]string{"token": o.token, "password": o.password} {
		set(secret != "", "gateway.auth.mode", mode)
		set(secret != "", "gateway.auth."+mode, secret)
	}
	set(o.workspace != "", agentDefaults+".workspace", o.absolute(o.workspace))
	return err
}

// draft is the config as it would be saved with more changes. It holds no lock, as asking and testing take long.
func (o *onboarding) draft(more ...change) (*config.Editor, error) {
	e, err := config.Open(o.ConfigOptions())
	if err != nil {
		return nil, err
	}
	return e, o.apply(e, more...)
}

func (o *onboarding) apply(e *config.Editor, more ...change) error {
	for _, change := range append(o.changes[:len(o.changes):len(o.changes)], more...) {
		if err := change(e); err != nil {
			return err
		}
	}
	return nil
}

func (o *onboarding) load(ctx context.Context, more ...change) (*config.Config, config.Agent, error) {
	e, err := o.draft(more...)
	if err != nil {
		return nil, config.Agent{}, err
	}
	return loadAgent(ctx, e, "")
}

func (o *onboarding) check(ctx context.Context) error {
	_, _, err := o.load(ctx)
	return err
}

func (o *onboarding) save(ctx context.Context) error {
	_, agent, err := o.load(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(agent.Workspace, 0o700); err != nil { // the gateway would not start
		return fmt.Errorf("%w; give --workspace a directory that you can write", err)
	}
	result, err := config.Edit(ctx, o.ConfigOptions(), func(e *config.Editor) error { return o.apply(e) })
	o.warn(result.Warnings...)
	return err
}

func (o *onboarding) interactive() bool {
	_, ok := o.terminal()
	return ok && !o.silent
}

// untilItWorks lets a person try a step again with other answers.
func (o *onboarding) untilItWorks(ctx context.Context, try func(context.Context) error, forget func()) error {
	for {
		err := try(ctx)
		if err == nil || !o.interactive() || errors.Is(err, errGaveUp) || errors.Is(err, context.Canceled) {
			return err
		}
		o.say("That did not work: %v", err)
		forget()
	}
}
