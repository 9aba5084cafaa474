package movein

import (
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/route"
	"github.com/clawkit-go/openclaw/clawkit/tool"
	"github.com/clawkit-go/openclaw/clawkit/workspace"
)

// listChanges names the defaults that differ from OpenClaw's, of those that the config leaves alone and that this user would meet.
func (m *mover) listChanges() {
	add := func(applies bool, what, restore string) {
		if applies {
			m.report.Changes = append(m.report.Changes, Change{what, restore})
		}
	}
	// unset reports whether some agent, which has the tool if one is named, has none of the keys.
	unset := func(name string, keys ...string) bool {
		return slices.ContainsFunc(m.cfg.Agents, func(a config.Agent) bool {
			return (name == "" || a.Tools.Permits(tool.Spec{ToolSpec: llm.ToolSpec{Name: name}}, tool.Caller{Owner: true, Main: true})) &&
				!slices.ContainsFunc(keys, func(key string) bool {
					return m.written.Has(key) || m.written.Has(config.Path("agents", "entries", a.ID)+"."+strings.TrimPrefix(key, "agents.defaults."))
				})
		})
	}
	apps := m.channels()
	add(len(apps) > 0 && len(m.owners) == 0, "Nobody in chat is the owner, so everyone has a guest's rights and a session of their own.", m.Program()+" pairing owner <channel> <your id>")
	add(m.guests && unset("", "session.dmScope"), "Guests do not share the owner's conversation: each has their own.", m.setting("session.dmScope", "main"))
	add(m.guests && unset("", "tools.toolsBySender"), "Guests have no tool that touches this machine.",
		m.setting(`tools.toolsBySender["<channel>:<id>"].alsoAllow`, `["group:fs","group:runtime"]`))
	add(m.guests || m.hasGroups(), "USER.md, MEMORY.md and the memory tools serve only the owner's direct chats, and not guests or groups.",
		"no setting; make a person an owner with: "+m.Program()+" pairing owner <channel> <id>")
	add(unset("exec", "tools.exec.mode", "tools.exec.security") && len(m.report.Kept) == 0,
		"Commands run in a sandbox, with the workspace and no network. For more, you are asked.", m.setting("tools.exec.mode", "full"))
	add(unset("exec"), "Commands do not inherit the keys of providers, chat apps or the gateway.", m.setting("skills.entries.<skill>.env.<NAME>", "<value>"))
	add(unset("read", "tools.fs.workspaceOnly"), "File tools stay inside the workspace.", m.setting("tools.fs.workspaceOnly", "false"))
	add(unset("sessions_list", "tools.sessions.visibility"), "Session tools see only their own session and its sub-agents.", m.setting("tools.sessions.visibility", "all"))
	add(slices.ContainsFunc(m.cfg.Automation.Heartbeats, m.isIdle), "The heartbeat calls no model, as it has no checklist or prompt.",
		m.setting("agents.defaults.heartbeat.prompt", "See whether anything needs attention."))
	add(unset("", "agents.defaults.timeoutSeconds"), "A run ends after 30 minutes, not 48 hours.", m.setting("agents.defaults.timeoutSeconds", "172800"))
	add(slices.Contains(apps, "telegram") && unset("", "messages.inbound.debounceMs", "messages.inbound.byChannel.telegram"),
		"A Telegram message is answered at once, with no 300 ms wait for another.", m.setting("messages.inbound.byChannel.telegram", "300"))
	add(unset("", "gateway.controlUi.allowedOrigins"), "A web page on another localhost port cannot connect to the gateway.",
		m.setting("gateway.controlUi.allowedOrigins", `["http://localhost:<port>"]`))
	add(m.hasGroups(), "In a group the assistant may stay silent even when it is mentioned.", "no setting; tell it in AGENTS.md always to answer")
	add(slices.ContainsFunc(m.cfg.Agents, func(a config.Agent) bool { return len(a.Fallbacks) > 0 }),
		"A failing model gives way to a fallback within 3 s, not after 90 s of retries.", "no setting")
}

func (m *mover) hasGroups() bool {
	for _, access := range m.cfg.Gate.Accounts {
		if access.GroupPolicy != route.Disabled && (len(access.Groups)+len(access.Servers)+len(access.GroupAllowFrom) > 0 || access.GroupPolicy == route.Open) {
			return true
		}
	}
	return false
}

func (m *mover) isIdle(h config.Heartbeat) bool {
	agent, _ := m.agent(h.Agent)
	return h.Every > 0 && h.Prompt == "" && !slices.Contains(m.checklists, h.Agent) && (&workspace.Workspace{Dir: agent.Workspace}).Read("HEARTBEAT.md") == ""
}

// setting is the command that sets a key.
func (m *mover) setting(key, value string) string {
	return m.Program() + " config set " + quoted(key) + " " + quoted(value)
}

// quoted keeps a word from a shell.
func quoted(word string) string {
	if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
