package botapi

import (
	"context"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const recentSessions = 10

func (a *api) serveStatus() {
	serve(a, protocol.Health, a.health)
	serve(a, protocol.Status, a.status)
	serve(a, protocol.ChannelsStatus, a.channelsStatus)
	serve(a, protocol.AgentsList, a.listAgents)
	serve(a, protocol.AgentIdentityGet, a.identity)
	serve(a, protocol.ToolsCatalog, a.toolCatalog)
}

func (a *api) snapshot(base func(context.Context) protocol.Snapshot) func(context.Context) protocol.Snapshot {
	return func(ctx context.Context) (snapshot protocol.Snapshot) {
		if base != nil {
			snapshot = base(ctx)
		}
		id := a.agentOf("").ID
		main, _, _ := a.bot.SessionKey(id, "")
		snapshot.Health = a.channelHealth()
		snapshot.SessionDefaults = protocol.SessionDefaults{DefaultAgentID: id, MainKey: "main", MainSessionKey: main, Scope: "per-sender"}
		return snapshot
	}
}

func (a *api) failing(base func(context.Context) []string) func(context.Context) []string {
	return func(ctx context.Context) (names []string) {
		if base != nil {
			names = base(ctx)
		}
		if shared, ok := a.bot.Store().(store.Shared); ok { // so that a load balancer passes over a replica that is cut off
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			if _, err := shared.Replicas(ctx); err != nil {
				names = append(names, "database")
			}
			return names // an account fails on all replicas alike, and must not take them all out
		}
		for _, account := range a.accounts() {
			if account.LastError != "" {
				names = append(names, account.name())
			}
		}
		return names
	}
}

// channelHealth is the part of health that needs no store.
func (a *api) channelHealth() protocol.HealthResult { return a.healthOf(a.accounts()) }

func (a *api) healthOf(accounts []account) protocol.HealthResult {
	status := summarise(accounts)
	health := protocol.HealthResult{OK: true, TS: status.TS, DefaultAgentID: a.agentOf("").ID,
		ChannelOrder: status.ChannelOrder, ChannelLabels: status.ChannelLabels, Channels: map[string]protocol.ChannelHealth{}}
	for app, all := range status.ChannelAccounts {
		byID := map[string]protocol.ChannelAccount{}
		for _, account := range all {
			byID[account.AccountID] = account
		}
		health.Channels[app] = protocol.ChannelHealth{ChannelAccount: status.Channels[app], Accounts: byID}
	}
	return health
}

func (a *api) health(ctx context.Context, p protocol.HealthParams) (protocol.HealthResult, error) {
	began, accounts := time.Now(), a.accounts()
	if p.Probe {
		probe(ctx, accounts, probeTimeout)
	}
	health := a.healthOf(accounts)
	sessions, err := a.sessions(ctx, "")
	health.Sessions = new(sessionsHealth(sessions, ""))
	agents, defaultID := a.bot.Agents()
	for _, agent := range agents {
		health.Agents = append(health.Agents, protocol.AgentHealth{AgentID: agent.ID, Name: agent.Name, IsDefault: agent.ID == defaultID,
			Heartbeat: a.heartbeat(agent.ID), Sessions: sessionsHealth(sessions, "agent:"+agent.ID+":")})
	}
	health.DurationMs = time.Since(began).Milliseconds()
	return health, err
}

func sessionsHealth(latestFirst []store.Session, prefix string) (health protocol.SessionsHealth) {
	for _, s := range latestFirst {
		if !strings.HasPrefix(s.Key, prefix) {
			continue
		}
		health.Count++
		if at := millis(s.Updated); at > 0 && health.Count <= recentSessions {
			health.Recent = append(health.Recent, protocol.RecentSession{Key: s.Key, UpdatedAt: at, Age: max(now()-at, 0)})
		}
	}
	return health
}

func (a *api) heartbeat(agent string) protocol.Heartbeat {
	if a.Heartbeat == nil {
		return protocol.Heartbeat{Every: "disabled"}
	}
	return a.Heartbeat(agent)
}

func (a *api) status(ctx context.Context, _ protocol.Empty) (result protocol.StatusResult, err error) {
	sessions, err := a.list(ctx, protocol.SessionsListParams{Limit: recentSessions})
	if err != nil {
		return result, err
	}
	queues, err := a.bot.Store().Health(ctx)
	result = protocol.StatusResult{
		RuntimeVersion: a.Version, UptimeMs: time.Since(a.started).Milliseconds(),
		Heartbeat: protocol.HeartbeatStatus{DefaultAgentID: a.agentOf("").ID},
		Sessions:  protocol.SessionsStatus{Count: sessions.TotalCount, Defaults: sessions.Defaults, Recent: sessions.Sessions},
		Queues:    protocol.Queues{Running: a.runs.active(), Parked: queues.Parked, Unsent: queues.Unsent, Dead: queues.Dead},
	}
	agents, _ := a.bot.Agents()
	for _, agent := range agents {
		result.Heartbeat.Agents = append(result.Heartbeat.Agents, protocol.AgentHeartbeat{AgentID: agent.ID, Heartbeat: a.heartbeat(agent.ID)})
	}
	for _, account := range a.accounts() {
		state := "working"
		if account.LastError != "" {
			state = account.LastError
		}
		result.ChannelSummary = append(result.ChannelSummary, account.name()+": "+state)
	}
	return result, err
}
