package movein

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/tool/shell"
)

// approvals keeps what they forbid, and each program that is named by its path. A pattern is a setting here, and the config is not ours to change.
func (m *mover) approvals(ctx context.Context) error {
	keep := host.KeepExecPolicy
	if m.dry {
		keep = host.ReadExecPolicy
	}
	kept, err := keep(ctx, m.cfg, m.db)
	if err != nil {
		return err
	}
	old := m.old.Approvals(ctx)
	for _, agent := range m.cfg.Agents {
		if limit := kept.Explain(agent.ID); limit != "" {
			m.report.Kept = append(m.report.Kept, Change{limit, m.LiftExecPolicy()})
		}
		policy := old.Of(agent.ID)
		if policy.Security == "deny" {
			continue
		}
		var rules []oldstate.Allowed
		for _, entry := range policy.Allowlist {
			if rest, ok := strings.CutPrefix(entry.Pattern, "~/"); ok {
				entry.Pattern = filepath.Join(m.ConfigOptions().HomeDir(), rest)
			}
			_, unreadable := regexp.Compile(entry.ArgPattern)
			_, missing := os.Stat(entry.Pattern)
			switch {
			case entry.Pattern == "":
			case unreadable != nil || strings.HasPrefix(entry.ArgPattern, "sha256:") || strings.HasPrefix(entry.Pattern, "="):
				m.report.leave("the exec approval of "+entry.Pattern, "it is for arguments that cannot be matched here, so you will be asked once more")
			case entry.ArgPattern != "" || strings.ContainsAny(entry.Pattern, "*?") || !filepath.IsAbs(entry.Pattern):
				rules = append(rules, entry)
			case missing != nil:
				m.report.leave("the exec approval of "+entry.Pattern, "there is no such program")
			default:
				if err := m.once(ctx, approvalKind, agent.ID+"/"+entry.Pattern, func() error { return shell.Allow(ctx, m.db, agent.ID, entry.Pattern) }); err != nil {
					return err
				}
			}
		}
		var set []oldstate.Allowed
		_ = m.written.Get(m.execKey(agent, "allowlist"), &set) // unset is empty
		if rules = slices.DeleteFunc(rules, func(rule oldstate.Allowed) bool { return slices.Contains(set, rule) }); len(rules) > 0 {
			list, _ := json.Marshal(rules) // of strings
			m.report.leave(count(len(rules), approvalKind)+" of the agent "+agent.ID, "patterns belong in the config here, under a key that OpenClaw refuses; to add them, run: %s --merge",
				m.setting(m.execKey(agent, "allowlist"), string(list)))
		}
	}
	return nil
}

// liftExecPolicy leaves commands to the config, until OpenClaw's approvals forbid something else.
func liftExecPolicy(ctx context.Context, h *host.Host, cfg *config.Config, values store.Values) error {
	policy, err := host.ReadExecPolicy(ctx, cfg, values)
	if policy.Lifted = true; err == nil {
		err = policy.Save(ctx, values)
	}
	if err == nil {
		h.Printf("From the gateway's next start, tools.exec in the config alone decides which commands run.\n")
	}
	return err
}

func (m *mover) execKey(agent config.Agent, key string) string {
	var list []struct{ ID string }
	_ = m.written.Get("agents.list", &list) // the older form of the roster
	switch i := slices.IndexFunc(list, func(a struct{ ID string }) bool { return sessionkey.AgentID(a.ID) == agent.ID }); {
	case len(m.cfg.Agents) == 1:
		return "tools.exec." + key
	case i >= 0:
		return "agents.list[" + strconv.Itoa(i) + "].tools.exec." + key
	}
	return config.Path("agents", "entries", agent.ID, "tools", "exec", key)
}
