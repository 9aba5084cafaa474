package serve

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/movein"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/gateway/cronapi"
	"github.com/clawkit-go/openclaw/clawkit/gateway/webhooks"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/schedule"
	"github.com/clawkit-go/openclaw/clawkit/workspace"
	"github.com/clawkit-go/openclaw/internal/netguard"
)

// automation is what the gateway does on its own.
type automation struct {
	ready     chan struct{} // closed once there is a scheduler, which needs the running bot
	scheduler *schedule.Scheduler
	heartbeat schedule.Heartbeat
	stopBeats func()
}

// automated is the part of a generation that comes from [config.Automation].
type automated struct {
	cron   schedule.Settings
	pulses []schedule.Pulse
	hooks  *webhooks.Handler
}

// automate reads a config's automation.
func (d *daemon) automate(ctx context.Context, next *generation) error {
	cfg, a := next.cfg, &next.automated
	for i, agent := range cfg.Agents {
		a.pulses = append(a.pulses, d.pulse(context.WithoutCancel(ctx), cfg.Automation.Heartbeats[i], &workspace.Workspace{Dir: agent.Workspace, Logger: d.log}))
	}
	settings := cfg.Automation.Cron
	guard, err := netguard.FromConfig(plugin.ToolConfig{Proxy: http.ProxyFromEnvironment}, "cron.webhookSsrfPolicy", settings.SSRFPolicy)
	if err != nil {
		return badSetting(cfg, "cron.webhookSsrfPolicy", err.Error(), "correct it")
	}
	a.cron = schedule.Settings{Paused: settings.Paused, SkipMissed: settings.SkipMissed, AlertAfter: settings.AlertAfter, Location: cfg.Timezone, Client: &http.Client{Transport: guard.Transport()}}
	if a.cron.Token, err = settings.Token(ctx); err != nil {
		d.log.Error("jobs' webhooks are called without a token", "error", err)
	}
	if cfg.Automation.Hooks.Path != "" {
		a.hooks, err = d.webhooks(ctx, next)
		return err
	}
	return nil
}

func (d *daemon) pulse(ctx context.Context, h config.Heartbeat, notes *workspace.Workspace) schedule.Pulse {
	p := schedule.Pulse{
		Agent: h.Agent, Every: h.Every, Prompt: h.Prompt, From: h.From, Until: h.Until, Location: h.Timezone, Model: h.Model, Timeout: h.Timeout, Isolated: h.Isolated,
		Checklist: func() string { return movein.Checklist(ctx, d.store, h.Agent, notes.Read("HEARTBEAT.md")) }, Silent: h.Target == "none",
	}
	if h.Target == "owner" {
		return p
	}
	p.Target = plugin.Target{Address: schedule.ParseChat(h.Target, h.To), Last: h.Target == "last"}
	p.Target.Account = h.Account
	return p
}

func (d *daemon) webhooks(ctx context.Context, next *generation) (*webhooks.Handler, error) {
	hooks := next.cfg.Automation.Hooks
	token, err := hooks.Token(ctx)
	if auth := next.settings.Auth; err == nil && (token == auth.Token || token == auth.Password) {
		return nil, badSetting(next.cfg, "hooks.token", "it is the gateway's own secret, with which a sender could do anything", "give webhooks another")
	} else if err != nil {
		d.log.Error("webhooks refuse every request", "error", err)
	}
	handler := &webhooks.Handler{
		Heartbeat: &d.heartbeat, Token: token, Agents: hooks.Agents, RequestSessions: hooks.RequestSessions,
		SessionPrefixes: hooks.SessionPrefixes, DefaultSession: hooks.DefaultSession, PerMinute: hooks.PerMinute, Logger: d.log,
	}
	for _, m := range hooks.Mappings {
		mapping := webhooks.Mapping{Path: m.Path, Source: m.Source, Wake: m.Wake, Tools: m.Tools}
		if err := json.Unmarshal(m.Action, &mapping.Action); err != nil {
			return nil, fmt.Errorf("hooks.mappings: %w", err)
		}
		handler.Mappings = append(handler.Mappings, mapping)
	}
	return handler, nil
}

// webhookRoute returns the handler of a path below hooks.path, or nil.
func (d *daemon) webhookRoute(current *generation, path string) http.Handler {
	if root := current.cfg.Automation.Hooks.Path; current.hooks != nil && strings.HasPrefix(path+"/", root+"/") {
		return http.StripPrefix(root, current.hooks)
	}
	return nil
}

// startAutomation is called once the bot runs and the server is made.
func (d *daemon) startAutomation(ctx context.Context) {
	d.heartbeat.Store, d.heartbeat.Bot, d.heartbeat.Logger = d.store, d.bot, d.log
	cronapi.ServeHeartbeat(d.server, &d.heartbeat)
	current := d.current.Load()
	d.scheduler = schedule.Start(ctx, schedule.Options{Store: d.store, Bot: d.bot, Heartbeat: &d.heartbeat, Watch: cronapi.Watch(d.server), Settings: current.cron, Logger: d.log})
	cronapi.Serve(d.server, d.scheduler)
	d.stopBeats = func() {}
	d.adoptAutomation(ctx, current)
	close(d.ready)
}

// adoptAutomation puts a generation's automation into effect, before that becomes the current one.
func (d *daemon) adoptAutomation(ctx context.Context, next *generation) {
	if d.scheduler.Configure(next.cron); next.hooks != nil {
		next.hooks.Bot = d.bot
	}
	d.stopBeats()
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var beating sync.WaitGroup
	beating.Go(func() { d.heartbeat.Run(ctx, next.pulses...) })
	d.stopBeats = func() {
		stop()
		beating.Wait()
	}
}

func (d *daemon) stopAutomation() {
	if d.scheduler == nil {
		close(d.ready)
		return
	}
	d.stopBeats()
	d.scheduler.Close()
}

// boot follows each workspace's BOOT.md, and returns what marks a clean stop.
func (d *daemon) boot(ctx context.Context) (stopped func()) {
	cfg := d.config()
	var stops []func()
	for i, agent := range cfg.Agents {
		text := (&workspace.Workspace{Dir: agent.Workspace, Logger: d.log}).Read("BOOT.md")
		if text == "" || slices.ContainsFunc(cfg.Agents[:i], func(other config.Agent) bool { return other.Workspace == agent.Workspace }) {
			continue
		}
		if !cfg.Automation.Boot {
			d.log.Info("BOOT.md is not followed; to have it be, run: " + d.host.Program() + " config set hooks.internal.entries.boot-md.enabled true")
			break
		}
		stop, ran, err := schedule.Boot(ctx, d.store, d.bot, agent.ID, text)
		if stops = append(stops, stop); !ran {
			d.log.Warn("BOOT.md is not followed this time", "agent", agent.ID, "reason", cmp.Or(err, errors.New("it has no task, or the last start was within an hour and did not end cleanly")))
		}
	}
	return func() {
		for _, stop := range stops {
			stop()
		}
	}
}
