package host

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"

	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/tool"
)

// kits keeps each agent's tools across reloads that do not concern them, so that jobs and connections go on.
type kits struct {
	config atomic.Pointer[config.Config] // the latest
	made   map[digest][]tool.Kit
	inUse  map[digest]bool // by the bot that was built last
	// commons is that of each entry of made, and commonsOf that of each agent of the bot that was built last.
	commons   map[digest]*plugin.Commons
	commonsOf map[string]*plugin.Commons
}

type digest = [sha256.Size]byte

func (k *kits) begin(cfg *config.Config) {
	if k.made == nil {
		k.made, k.commons = map[digest][]tool.Kit{}, map[digest]*plugin.Commons{}
	}
	k.inUse, k.commonsOf = map[digest]bool{}, map[string]*plugin.Commons{}
	k.config.Store(cfg)
}

// ToolConfig is all that one of an agent's toolsets is told, with Commons of its own.
func (h *Host) ToolConfig(ctx context.Context, cfg *config.Config, agent config.Agent, toolset string, values store.Values, log *slog.Logger) plugin.ToolConfig {
	h.kits.config.CompareAndSwap(nil, cfg)
	c := cfg.ToolConfig(ctx, agent, toolset)
	c.Commons, c.Values, c.Logger, c.Proxy = new(plugin.Commons), values, log, http.ProxyFromEnvironment
	c.IsSet = func(path string) bool { return h.kits.config.Load().IsSet(path) }
	c.Endpoint = func(ctx context.Context, provider string) (plugin.ModelConfig, error) {
		latest := h.kits.config.Load()
		_, settings, err := latest.Model(ctx, provider+"/any")
		if err != nil {
			return settings, err
		}
		credentials, err := latest.Credentials(ctx, agent, provider+"/any")
		for _, credential := range credentials {
			if settings.APIKey == "" && credential.Login == nil {
				settings.APIKey = credential.Key
			}
		}
		settings.Proxy = c.Proxy
		return settings, err
	}
	return c
}

func (h *Host) kitsOf(ctx context.Context, cfg *config.Config, agent config.Agent, limit store.Exec, values store.Values, log *slog.Logger) ([]tool.Kit, error) {
	configs, commons, hash := make([]plugin.ToolConfig, len(agent.Toolsets)), new(plugin.Commons), sha256.New()
	fmt.Fprintf(hash, "%p %q", values, limit)
	for _, status := range cfg.Plugins.Statuses() { // a toolset may ask any bucket, but a process adds to none of those
		if !status.Off && (!status.Outside || status.Provides[string(plugin.Skills)] != nil) {
			fmt.Fprintf(hash, "%q %q\n", status.ID, status.Stamp)
		}
	}
	for i, name := range agent.Toolsets {
		c := h.ToolConfig(ctx, cfg, agent, name, values, log)
		c.Commons, c.ExecLimit = commons, limit
		fmt.Fprintf(hash, "%q %v %q %q %q %q %q\n", c.OwnDir, c.WholeDisk, c.Workspace, c.Settings, c.Variables, c.Protected, c.Environ)
		configs[i] = c
	}
	id := digest(hash.Sum(nil))
	if h.kits.inUse[id] = true; h.kits.made[id] != nil {
		h.kits.commonsOf[agent.ID] = h.kits.commons[id]
		return h.kits.made[id], nil
	}
	var made []tool.Kit
	for i, name := range agent.Toolsets {
		toolset, _ := plugin.Toolsets.Get(cfg.Plugins.Registry, name)
		kit, err := toolset.New(configs[i])
		if err != nil {
			problem := &config.Error{Location: config.Location{File: cfg.File}, Problem: err.Error(), Remedy: fmt.Sprintf("correct this setting of the agent %q's %s tools", agent.ID, name)}
			return nil, errors.Join(problem, closeAll(made))
		}
		made = append(made, kit)
	}
	h.kits.made[id], h.kits.commons[id], h.kits.commonsOf[agent.ID] = made, commons, commons
	return made, nil
}

// CloseOldKits ends the tools that the bot which was built last does not use.
func (h *Host) CloseOldKits() (err error) {
	for id, made := range h.kits.made {
		if !h.kits.inUse[id] {
			err = errors.Join(err, closeAll(made))
			delete(h.kits.made, id)
			delete(h.kits.commons, id)
		}
	}
	return err
}

// Close ends all tools.
func (h *Host) Close() error {
	h.kits.inUse = nil
	return h.CloseOldKits()
}

func closeAll(kits []tool.Kit) (err error) {
	for _, kit := range kits {
		if kit.Close != nil {
			err = errors.Join(err, kit.Close())
		}
	}
	return err
}
