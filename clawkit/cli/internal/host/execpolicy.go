package host

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const execPolicyKey = "import/exec-policy"

// ExecPolicy is what OpenClaw's exec approvals forbid. As there, it holds over the config, which may say nothing of it.
// It is kept in the store, so that it outlasts OpenClaw's files and reaches every replica.
type ExecPolicy struct {
	// Limits is by agent, or [oldstate.AnyAgent].
	Limits map[string]store.Exec
	// Stamp is that of the files from which Limits were read. Unreadable is whether they have changed since, and cannot be read.
	Stamp      string
	Unreadable bool
	// Lifted is whether the owner has set these Limits aside.
	Lifted bool
}

func storedExecPolicy(ctx context.Context, values store.Values) (p ExecPolicy, err error) {
	text, err := values.Value(ctx, execPolicyKey)
	if text != nil {
		err = json.Unmarshal(text, &p)
	}
	return p, err
}

// ReadExecPolicy returns the stored policy, or OpenClaw's if that has changed since.
func ReadExecPolicy(ctx context.Context, cfg *config.Config, values store.Values) (ExecPolicy, error) {
	p, err := storedExecPolicy(ctx, values)
	stamp := oldstate.ApprovalsStamp(cfg.StateDir)
	if err != nil || stamp == "" || stamp == p.Stamp {
		return p, err
	}
	limits, whole := oldstate.ExecLimits(ctx, cfg.StateDir)
	if !whole {
		p.Stamp, p.Unreadable = "", true
		return p, ctx.Err()
	}
	return ExecPolicy{Limits: limits, Stamp: stamp, Lifted: p.Lifted && maps.Equal(limits, p.Limits)}, ctx.Err()
}

// KeepExecPolicy is [ReadExecPolicy], and stores the result for [Host.Bot] to apply.
func KeepExecPolicy(ctx context.Context, cfg *config.Config, values store.Values) (ExecPolicy, error) {
	p, err := ReadExecPolicy(ctx, cfg, values)
	if err != nil || p.Stamp == "" && !p.Unreadable {
		return p, err
	}
	return p, p.Save(ctx, values)
}

// Save stores the policy, if it is not stored already.
func (p ExecPolicy) Save(ctx context.Context, values store.Values) error {
	text, _ := json.Marshal(p) // of strings
	if before, err := values.Value(ctx, execPolicyKey); err != nil || bytes.Equal(before, text) {
		return err
	}
	return values.SetValue(ctx, execPolicyKey, text)
}

// Of returns the limit of one agent.
func (p ExecPolicy) Of(agent string) store.Exec {
	limit, own := p.Limits[agent]
	if !own {
		limit = p.Limits[oldstate.AnyAgent]
	}
	if p.Unreadable {
		limit.Ask = "always"
	}
	if p.Lifted {
		return store.Exec{}
	}
	return limit
}

// Explain says what holds for an agent, if anything.
func (p ExecPolicy) Explain(agent string) string {
	var effect string
	switch limit := p.Of(agent); {
	case limit.Security == "deny":
		effect = "runs no command"
	case limit.Ask == "always":
		effect = "asks before every command"
	case limit.Security == "allowlist":
		effect = "runs only allowed commands unasked"
	default:
		return ""
	}
	why := "say"
	if p.Unreadable {
		why = "cannot be read"
	}
	return fmt.Sprintf("Whatever the config allows, the agent %s %s, as OpenClaw's exec approvals %s.", agent, effect, why)
}

// LiftExecPolicy is the command after which the config alone decides.
func (h *Host) LiftExecPolicy() string { return h.Program() + " import --lift-exec-policy" }
