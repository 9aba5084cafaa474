package oldstate

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// AnyAgent stands for every agent, where one has no setting of its own.
const AnyAgent = "*"

// Approvals is what may run on this machine.
type Approvals struct {
	Defaults ExecPolicy
	// Agents is by id, or [AnyAgent].
	Agents map[string]ExecPolicy
}

// ExecPolicy is that of one agent.
type ExecPolicy struct {
	Security, Ask string
	Allowlist     []Allowed
}

// Allowed is a glob on programs, and perhaps a regular expression or a hash of their arguments.
type Allowed struct {
	Pattern    string `json:"pattern"`
	ArgPattern string `json:"argPattern,omitempty"`
}

// UnmarshalJSON also reads a bare pattern.
func (a *Allowed) UnmarshalJSON(text []byte) error {
	type fields Allowed
	if json.Unmarshal(text, &a.Pattern) == nil {
		return nil
	}
	return json.Unmarshal(text, (*fields)(a))
}

// Of returns the policy of one agent, with what it inherits.
func (a Approvals) Of(agent string) (p ExecPolicy) {
	var layers []ExecPolicy
	for _, id := range sortedKeys(a.Agents) {
		if id != AnyAgent && agentID(id) == agent {
			layers = append(layers, a.Agents[id])
		}
	}
	for _, layer := range append(layers, a.Agents[AnyAgent], a.Defaults) {
		p = ExecPolicy{cmp.Or(p.Security, fold(layer.Security)), cmp.Or(p.Ask, fold(layer.Ask)), append(p.Allowlist, layer.Allowlist...)}
	}
	return p
}

func agentID(written string) string {
	switch written {
	case AnyAgent:
		return written
	case "default": // its earlier name
		return sessionkey.DefaultAgent
	}
	return sessionkey.AgentID(written)
}

// Approvals returns the exec approvals.
func (s *State) Approvals(ctx context.Context) (a Approvals) {
	if rows := table[struct {
		Raw embedded[Approvals] `json:"raw_json"`
	}](ctx, s.shared, "exec_approvals_config"); len(rows) > 0 {
		return rows[0].Raw.value
	}
	s.readJSON(approvalsFile, &a)
	return a
}

// ApprovalsStamp changes when the approvals may have. It is empty if there can be none.
func ApprovalsStamp(dir string) string {
	s := State{Dir: dir}
	return stampOf(s.path(sharedDatabase)) + stampOf(s.path(approvalsFile))
}

// ExecLimits reads no more of a state directory than what its approvals forbid, by agent or [AnyAgent].
func ExecLimits(ctx context.Context, dir string) (limits map[string]store.Exec, whole bool) {
	whole = true
	s := &State{Dir: dir, Scratch: filepath.Join(os.TempDir(), "openclaw-import-"+rand.Text())}
	s.Damaged = func(_ string, err error) { whole = whole && errors.Is(err, errNewer) }
	var err error
	s.shared, err = s.openDatabase(ctx, s.path(sharedDatabase), newestShared)
	approvals := s.Approvals(ctx)
	err = errors.Join(err, s.Close())

	limits = map[string]store.Exec{}
	for _, id := range append([]string{AnyAgent}, sortedKeys(approvals.Agents)...) {
		var limit store.Exec
		policy := approvals.Of(agentID(id))
		if policy.Security == "deny" || policy.Security == "allowlist" {
			limit.Security = policy.Security
		}
		if policy.Ask == "always" {
			limit.Ask = policy.Ask
		}
		if limit != limits[AnyAgent] {
			limits[agentID(id)] = limit
		}
	}
	return limits, whole && err == nil
}
