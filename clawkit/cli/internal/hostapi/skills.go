package hostapi

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/skill"
)

func (a api) listSkills(ctx context.Context, _ *gateway.Call, p protocol.AgentRef) (result protocol.SkillsStatusResult, err error) {
	cfg, agent, err := a.agent(p.AgentID)
	if err != nil {
		return result, err
	}
	library, err := skill.FromConfig(a.host.ToolConfig(ctx, cfg, agent, skill.Toolset, nil, nil))
	if err != nil {
		return result, err
	}
	result = protocol.SkillsStatusResult{WorkspaceDir: agent.Workspace, ManagedSkillsDir: filepath.Join(cfg.StateDir, "skills")}
	skills, problems := library.Skills()
	for _, s := range skills {
		enabled := library.Entries[s.Key].Enabled
		result.Skills = append(result.Skills, protocol.Skill{Name: s.Name, Description: s.Description, Source: s.Source, FilePath: s.File, SkillKey: s.Key,
			PrimaryEnv: s.PrimaryEnv, Eligible: s.Eligible, Disabled: enabled != nil && !*enabled, Unmet: s.Unmet})
	}
	for _, problem := range problems {
		result.Problems = append(result.Problems, problem.Error())
	}
	return result, nil
}

func (a api) updateSkill(ctx context.Context, _ *gateway.Call, p protocol.SkillsUpdateParams) (protocol.SkillsUpdateResult, error) {
	path := func(below ...string) string {
		return config.Path(append([]string{"skills", "entries", p.SkillKey}, below...)...)
	}
	_, err := a.edit(ctx, func(e *config.Editor) (err error) {
		write := func(path, value string) {
			if value == "" {
				err = errors.Join(err, e.Unset(path))
			} else {
				err = errors.Join(err, e.Set(path, value))
			}
		}
		if p.Enabled != nil {
			err = e.Set(path("enabled"), *p.Enabled)
		}
		if p.APIKey != nil {
			write(path("apiKey"), *p.APIKey)
		}
		for name, value := range p.Env {
			write(path("env", name), value)
		}
		return err
	})
	return protocol.SkillsUpdateResult{OK: true, SkillKey: p.SkillKey}, err
}
