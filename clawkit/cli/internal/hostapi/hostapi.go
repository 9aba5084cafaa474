// Package hostapi serves the gateway methods that work on this machine's config and workspaces.
package hostapi

import (
	"context"
	"errors"
	"io/fs"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/manage"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

type api struct {
	host    *host.Host
	db      store.Store
	current func() *config.Config
	reload  func(context.Context) error
}

// Mount adds the methods to server. Current returns the config in effect, and reload is called after each write.
func Mount(server *gateway.Server, h *host.Host, db store.Store, current func() *config.Config, reload func(context.Context) error) {
	a := api{h, db, current, reload}
	gateway.Handle(server, protocol.ConfigGet, a.getConfig)
	gateway.Handle(server, protocol.ConfigSet, a.setConfig)
	gateway.Handle(server, protocol.ConfigApply, a.setConfig)
	gateway.Handle(server, protocol.ConfigPatch, a.patchConfig)
	gateway.Handle(server, protocol.ConfigSchema, a.schema)
	gateway.Handle(server, protocol.AgentsCreate, a.createAgent)
	gateway.Handle(server, protocol.AgentsUpdate, a.updateAgent)
	gateway.Handle(server, protocol.AgentsDelete, a.deleteAgent)
	gateway.Handle(server, protocol.AgentsFilesList, a.listFiles)
	gateway.Handle(server, protocol.AgentsFilesGet, a.getFile)
	gateway.Handle(server, protocol.AgentsFilesSet, a.setFile)
	gateway.Handle(server, protocol.ModelsList, a.listModels)
	gateway.Handle(server, protocol.SkillsStatus, a.listSkills)
	gateway.Handle(server, protocol.SkillsUpdate, a.updateSkill)
	a.serveSetup(server)
}

// edit saves a change and puts it into effect.
func (a api) edit(ctx context.Context, change func(*config.Editor) error) (config.Result, error) {
	result, err := config.Edit(ctx, a.host.ConfigOptions(), a.host.Checked(ctx, change))
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
		return result, err
	} else if err != nil {
		return result, invalid(err)
	}
	return result, a.apply(ctx)
}

func (a api) apply(ctx context.Context) error {
	if err := a.reload(ctx); err != nil {
		return protocol.Errorf(protocol.Unavailable, "the config is saved, but is not in effect: %v", err)
	}
	return nil
}

func invalid(err error) error {
	refusal := protocol.Errorf(protocol.InvalidRequest, "%v", err)
	if _, ok := errors.AsType[*config.Error](err); ok {
		refusal.Details.Issues = issues(manage.Split(err))
	}
	return refusal
}

func (a api) agent(id string) (*config.Config, config.Agent, error) {
	cfg := a.current()
	agent, err := manage.FindAgent(cfg, id)
	if err != nil {
		return nil, agent, invalid(err)
	}
	return cfg, agent, nil
}

func (a api) listModels(ctx context.Context, _ *gateway.Call, p protocol.ModelsListParams) (result protocol.ModelsListResult, err error) {
	cfg, agent, err := a.agent(p.AgentID)
	if err == nil {
		result.Models = manage.ListModels(ctx, cfg, agent, manage.ModelFilter{Provider: p.Provider, All: p.View == "all", OnlyConfigured: p.View == "configured" || p.View == "provider-config"})
	}
	return result, err
}
