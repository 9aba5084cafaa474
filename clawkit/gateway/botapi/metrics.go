package botapi

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/gateway"
)

// counts are since the start.
type counts struct {
	answered, stopped, failed, tools atomic.Int64
	input, output, cached            atomic.Int64
}

func (c *counts) add(e clawkit.Event) {
	switch {
	case e.Remote: // each replica counts its own
		return
	case e.Kind == clawkit.ToolStarted:
		c.tools.Add(1)
	case e.Kind != clawkit.RunEnded:
		return
	case e.Err == nil:
		c.answered.Add(1)
	case errors.Is(e.Err, clawkit.ErrStopped):
		c.stopped.Add(1)
	default:
		c.failed.Add(1)
	}
	c.input.Add(int64(e.Usage.Input + e.Usage.CacheWrite))
	c.output.Add(int64(e.Usage.Output))
	c.cached.Add(int64(e.Usage.CacheRead))
}

func (a *api) metrics(ctx context.Context, m *gateway.Metrics) {
	c := &a.counts
	for outcome, n := range map[string]*atomic.Int64{"ok": &c.answered, "stopped": &c.stopped, "error": &c.failed} {
		m.Counter("openclaw_runs_total", "Runs and commands that have ended.", float64(n.Load()), "outcome", outcome)
	}
	for kind, n := range map[string]*atomic.Int64{"input": &c.input, "output": &c.output, "cache_read": &c.cached} {
		m.Counter("openclaw_tokens_total", "Tokens of the runs that have ended.", float64(n.Load()), "kind", kind)
	}
	m.Counter("openclaw_tool_calls_total", "Tool calls that runs have started.", float64(c.tools.Load()))
	m.Gauge("openclaw_runs_active", "Runs that are going on.", float64(a.runs.active()))
	for _, account := range a.accounts() {
		up := 0.0
		if account.Connected {
			up = 1
		}
		m.Gauge("openclaw_account_up", "Whether an account can receive.", up, "channel", account.app, "account", account.AccountID)
	}
	if queues, err := a.bot.Store().Health(ctx); err == nil {
		m.Gauge("openclaw_letters_unsent", "Replies that wait to be sent.", float64(queues.Unsent))
		m.Gauge("openclaw_letters_dead", "Replies that were given up.", float64(queues.Dead))
		m.Gauge("openclaw_inputs_parked", "Messages set aside after crashes.", float64(queues.Parked))
	}
}
