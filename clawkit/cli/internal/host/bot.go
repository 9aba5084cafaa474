package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/compaction"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/schedule"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/tool"
	"github.com/clawkit-go/openclaw/clawkit/workspace"
)

// WithBot builds the configured bot, without its channels, and hands it to use with its state locked and open.
func (h *Host) WithBot(ctx context.Context, forPerson bool, use func(*config.Config, *clawkit.Bot) error) error {
	cfg, err := h.LoadConfig(ctx)
	if err != nil {
		return err
	}
	log, err := h.Logger(cfg.LogLevel, forPerson)
	if err != nil {
		return err
	}
	return WithState(ctx, cfg, func(db store.Store) error {
		bot, err := h.ReadyBot(ctx, cfg, db, log, true)
		if err != nil {
			return err
		}
		return use(cfg, bot)
	})
}

// ReadyBot is [Host.Bot] for a bot that is about to run: it logs what is amiss, and makes the workspaces.
// An agent must have a model, unless none has been chosen and needsModel is false.
func (h *Host) ReadyBot(ctx context.Context, cfg *config.Config, db store.Store, log *slog.Logger, needsModel bool) (*clawkit.Bot, error) {
	for _, warning := range cfg.Warnings {
		log.Warn(warning)
	}
	policy, err := KeepExecPolicy(ctx, cfg, db)
	if err != nil {
		return nil, err
	}
	for _, agent := range cfg.Agents {
		if limit := policy.Explain(agent.ID); limit != "" {
			log.Info(limit + " To end that, run: " + h.LiftExecPolicy())
		}
	}
	bot, modelless, err := h.Bot(ctx, cfg, db, log)
	if err != nil {
		return nil, err
	}
	if len(modelless) == len(bot.Agents) {
		if needsModel || !errors.Is(modelless[0], ErrNoModel) {
			return nil, modelless[0]
		}
		modelless = nil
		log.Warn("no model is set up yet; choose one in the Control UI, or run: " + h.Program() + " onboard")
	}
	for _, err := range modelless {
		log.Error("an agent has no model", "error", err)
	}
	for _, agent := range cfg.Agents {
		if err := os.MkdirAll(agent.Workspace, 0o700); err != nil {
			return nil, fmt.Errorf("%w; set the workspace of the agent %q to a directory that you can write", err, agent.ID)
		}
	}
	return bot, nil
}

// Bot builds the configured bot. An agent whose model cannot be had stays, to
// tell its chats so, and modelless has the reason for each.
func (h *Host) Bot(ctx context.Context, cfg *config.Config, db store.Store, log *slog.Logger) (bot *clawkit.Bot, modelless []error, err error) {
	bot = &clawkit.Bot{
		Allow: cfg.Gate, Routes: cfg.Router, Caps: cfg.Caps, Location: cfg.Timezone,
		Store: db, Logger: log, Program: h.Program(), MaxRuns: cmp.Or(cfg.MaxConcurrent, max(8, 4*runtime.NumCPU())),
		Manner: cfg.Chat.Manner, Manners: cfg.Chat.Manners, ResetWords: cfg.Chat.ResetWords, GuestRate: cfg.Chat.GuestRate, Retention: cfg.Chat.Retention,
	}
	bot.Routes.Default = cfg.Router.DefaultAgent()
	policy, err := storedExecPolicy(ctx, db)
	if err != nil {
		return nil, nil, err
	}
	h.kits.begin(cfg)
	newEngine := h.contextEngine(cfg.ContextEngine, log)
	for _, settings := range cfg.Agents {
		agent, err := h.agent(settings, newEngine, log)
		if err != nil {
			return nil, nil, fmt.Errorf("the agent %q: %w", settings.ID, err)
		}
		if agent.Kits, err = h.kitsOf(ctx, cfg, settings, policy.Of(settings.ID), db, log); err != nil {
			return nil, nil, err
		}
		models, err := h.Models(ctx, cfg, settings, db, log)
		if err != nil {
			modelless, models.Main = append(modelless, err), unavailable{settings.Model, err}
		}
		agent.Model, agent.CheapModel, agent.SummaryModel = models.Main, models.Cheap, models.Summary
		agent.Models, agent.Choices = h.chosenModels(cfg, settings, db, log), sync.OnceValue(func() []clawkit.Choice { return choices(cfg) })
		agent.Media = h.MediaDesk(ctx, cfg, settings, log)
		agent.Kits = append(slices.Clip(agent.Kits), tool.Kit{Tools: []tool.Tool{schedule.Tool(h.Scheduler)}})
		bot.Agents = append(bot.Agents, agent)
	}
	if h.Equip != nil {
		h.Equip(cfg, bot)
	}
	if err := h.extend(ctx, cfg, bot); err != nil {
		return nil, nil, err
	}
	addLifecycle(cfg, bot)
	if err = bot.Check(); errors.Is(err, clawkit.ErrNoPrice) {
		err = &config.Error{Location: config.Location{File: cfg.File, Key: "spend"}, Problem: err.Error(),
			Remedy: "list the model under models.providers.<id>.models with cost: { input, output }, in dollars for a million tokens"}
	}
	return bot, modelless, err
}

func (h *Host) contextEngine(name string, log *slog.Logger) plugin.ContextEngine {
	if engine, ok := plugin.ContextEngines.Get(&h.Plugins, name); ok {
		return engine
	}
	if name != "" {
		log.Warn(fmt.Sprintf("plugins.slots.contextEngine names %q, which this build lacks; the built-in engine is used", name))
	}
	return func(settings compaction.Settings) (compaction.Engine, error) {
		return compaction.Summarizer{Settings: settings}, nil
	}
}

// agent builds all of an agent but its models.
func (h *Host) agent(settings config.Agent, newEngine plugin.ContextEngine, log *slog.Logger) (agent clawkit.Agent, err error) {
	notes := &workspace.Workspace{Dir: settings.Workspace, MaxChars: settings.BootstrapMaxChars, TotalMaxChars: settings.BootstrapTotalMaxChars, Logger: log}
	agent = clawkit.Agent{
		ID: settings.ID, Name: settings.Name, Emoji: settings.Emoji, Policy: settings.Tools, Thinking: settings.Thinking,
		Notes: notes.Prompt, Location: settings.Timezone,
	}
	if settings.Tools.Permits(tool.Spec{ToolSpec: llm.ToolSpec{Name: "write"}}, tool.Caller{Owner: true, Main: true}) {
		agent.Remember = notes.Remember // or else the workspace is meant to be read-only
	}
	if settings.Timeout != nil {
		agent.Timeout = cmp.Or(*settings.Timeout, -1)
	}
	agent.Engine, err = newEngine(settings.Compaction)
	return agent, err
}
