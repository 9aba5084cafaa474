package movein

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/tool/shell"
)

// approvals keeps each program that is named by its path. All else is a setting here, and the config is not ours to change.
func (m *mover) approvals(ctx context.Context) error {
	old := m.old.Approvals(ctx)
	for _, agent := range m.cfg.Agents {
		own, all := old.Agents[agent.ID], old.Agents["*"]
		if agent.ID == sessionkey.DefaultAgent { // its earlier name
			own.Allowlist = slices.Concat(own.Allowlist, old.Agents["default"].Allowlist)
		}
		security := cmp.Or(own.Security, all.Security, old.Defaults.Security)
		if m.keepStrict(agent, security, cmp.Or(own.Ask, all.Ask, old.Defaults.Ask)); security == "deny" {
			continue
		}
		var rules []oldstate.Allowed
		for _, entry := range slices.Concat(own.Allowlist, all.Allowlist) {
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

// keepStrict tells of a limit that was kept with the approvals and that the config does not repeat.
func (m *mover) keepStrict(agent config.Agent, security, ask string) {
	says := func(key string, values ...string) bool {
		var value string
		if m.written.Get(m.execKey(agent, key), &value) != nil {
			_ = m.written.Get("tools.exec."+key, &value) // unset is empty
		}
		return slices.Contains(values, value)
	}
	warn := func(was, key, value string) {
		m.report.Looser = append(m.report.Looser, Change{"OpenClaw's exec approvals " + was + " for the agent " + agent.ID + ". Here only the config can say so.", m.setting(m.execKey(agent, key), value)})
	}
	switch {
	case says("security", "deny") || says("mode", "deny"):
		return
	case security == "deny":
		warn("refuse every command", "security", "deny")
		return
	case security == "allowlist" && !says("security", "allowlist") && !says("mode", "allowlist", "ask", "auto"):
		warn("let only listed commands run unasked", "security", "allowlist")
	}
	if ask == "always" && !says("ask", "always") {
		warn("ask before every command", "ask", "always")
	}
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
