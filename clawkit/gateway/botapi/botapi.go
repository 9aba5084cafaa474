// Package botapi puts a running bot on a gateway: the methods and events of
// chat, runs, sessions, usage and status, and its series on /metrics.
package botapi

import (
	"context"
	"errors"
	"time"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// Options add what a bot does not know of itself. The zero value is fine.
type Options struct {
	// Version is shown by the status method.
	Version string
	// Describe, if set, adds to what is shown of an agent, such as its workspace.
	Describe func(*protocol.AgentSummary)
	// Heartbeat, if set, describes an agent's heartbeat for the status and health methods.
	Heartbeat func(agent string) protocol.Heartbeat
	// Unstarted, if set, lists the configured accounts that the bot was never given.
	Unstarted func() []Unstarted
}

// Unstarted is an account that could not be made.
type Unstarted struct {
	Channel, Account string
	Err              error
}

type api struct {
	Options
	server  *gateway.Server
	bot     *clawkit.Service
	started time.Time
	runs    runs
	counts  counts
}

// New returns a gateway for a bot. It sets the Failing and Snapshot of server, building on any that are there.
func New(bot *clawkit.Service, server gateway.Options, options Options) (*gateway.Server, error) {
	a := &api{Options: options, bot: bot, started: time.Now(), runs: runs{byID: map[string]*run{}, bySession: map[string]*run{}, failed: map[string]*run{}}}
	server.Failing, server.Snapshot = a.failing(server.Failing), a.snapshot(server.Snapshot)
	var err error
	if a.server, err = gateway.New(server); err != nil {
		return nil, err
	}
	a.serveChat()
	a.serveAgent()
	a.serveSessions()
	a.serveStatus()
	a.serveUsage()
	a.serveMessages()
	a.serveApprovals()
	a.serveSenders()
	a.server.Announce(protocol.Chat.Name, protocol.AgentStream.Name, protocol.SessionsChanged.Name, protocol.SessionMessage.Name, protocol.HealthChanged.Name)
	a.server.Collect(a.metrics)
	bot.Watch(a.hear)
	return a.server, nil
}

// serve registers a method that needs nothing of its caller.
func serve[P, R any](a *api, method protocol.Method[P, R], handler func(context.Context, P) (R, error)) {
	serveCall(a, method, func(ctx context.Context, _ *gateway.Call, params P) (R, error) { return handler(ctx, params) })
}

func serveCall[P, R any](a *api, method protocol.Method[P, R], handler func(context.Context, *gateway.Call, P) (R, error)) {
	gateway.Handle(a.server, method, func(ctx context.Context, call *gateway.Call, params P) (R, error) {
		result, err := handler(ctx, call, params)
		if errors.Is(err, clawkit.ErrBadRequest) {
			err = invalid("%v", err)
		}
		return result, err
	})
}

func invalid(format string, args ...any) error {
	return protocol.Errorf(protocol.InvalidRequest, format, args...)
}

// millis writes the zero time as 0, which is then left out.
func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func now() int64 { return time.Now().UnixMilli() }
