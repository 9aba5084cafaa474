package oldstate

import (
	"context"
	"encoding/json"
)

// Approvals is what may run on this machine.
type Approvals struct {
	Defaults ExecPolicy
	// Agents is by id, or "*" for all.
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
