package shell

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/internal/strict"
)

const (
	policyKey   = "tools.exec"
	elevatedKey = "tools.elevated.enabled"
)

// Policy is the config's tools.exec. The zero Policy runs anything in the sandbox, and asks for more.
type Policy struct {
	// Security is "deny" (no commands), "allowlist" (in the sandbox too, only what is allowed runs unasked),
	// "full" (anything runs on the host) or empty.
	Security string
	// Ask is "on-miss" (the same as empty), "off" (refuse in place of asking) or "always".
	Ask string
	// Host is "auto" (the same as empty), "gateway" (commands run on the host) or "sandbox" (they never do).
	Host string
	// Allowlist names programs that run unasked, in the sandbox or out of it.
	Allowlist []Rule
	// SafeBins run unasked while they only filter their input. Nil means cut, uniq, head, tail, tr and wc.
	SafeBins []string
	// TimeoutSeconds ends a command (1800). BackgroundMs is how long exec waits for one (10000).
	// CleanupMs is how long a job's output is kept after its end (30 minutes).
	TimeoutSeconds, BackgroundMs, CleanupMs int
	// GrantExpiryDays ends an "allow-always". Zero never does.
	GrantExpiryDays int
}

func (p *Policy) check() error {
	err := errors.Join(
		strict.OneOf(policyKey+".security", &p.Security, "", "deny", "allowlist", "full"),
		strict.OneOf(policyKey+".ask", &p.Ask, "on-miss", "off", "always"),
		strict.OneOf(policyKey+".host", &p.Host, "auto", "sandbox", "gateway", "node"),
	)
	if min(p.TimeoutSeconds, p.BackgroundMs, p.CleanupMs, p.GrantExpiryDays) < 0 {
		err = errors.Join(err, errors.New(policyKey+": a time cannot be negative"))
	}
	if p.SafeBins == nil {
		p.SafeBins = strings.Fields("cut uniq head tail tr wc")
	}
	p.Allowlist = slices.Clone(p.Allowlist)
	for i := range p.Allowlist {
		err = errors.Join(err, p.Allowlist[i].compile())
	}
	return err
}

type settings struct {
	Policy
	Mode        string
	TimeoutSec  int
	PathPrepend []string
	elevated    bool

	// These are OpenClaw's, and have no effect here.
	Node, NotifyOnExit, NotifyOnExitEmptySuccess, ApprovalRunningNoticeMs, ApplyPatch    json.RawMessage
	StrictInlineEval, SafeBinProfiles, SafeBinTrustedDirs, CommandHighlighting, Reviewer json.RawMessage
}

func readSettings(c plugin.ToolConfig) (settings, error) {
	s := settings{elevated: true}
	if err := errors.Join(strict.Decode(c, policyKey, &s), strict.Decode(c, elevatedKey, &s.elevated)); err != nil {
		return s, err
	}
	if err := strict.OneOf(policyKey+".mode", &s.Mode, "", "deny", "allowlist", "ask", "auto", "full"); err != nil {
		return s, err
	}
	atHome := func(path string) string {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			return filepath.Join(c.Home, rest)
		}
		return path
	}
	for i, dir := range s.PathPrepend {
		if s.PathPrepend[i] = atHome(dir); !filepath.IsAbs(s.PathPrepend[i]) {
			return s, fmt.Errorf("%s.pathPrepend: %q must be an absolute path", policyKey, dir)
		}
	}
	for i := range s.Allowlist {
		s.Allowlist[i].Pattern = atHome(s.Allowlist[i].Pattern)
	}
	s.TimeoutSeconds = cmp.Or(s.TimeoutSeconds, s.TimeoutSec)
	if s.Mode == "allowlist" {
		s.Ask = cmp.Or(s.Ask, "off")
	}
	if err := s.check(); err != nil {
		return s, err
	}
	if c.ExecLimit.Ask == "always" {
		s.Ask = "always"
	}
	if s.Mode == "ask" || s.Mode == "auto" {
		s.Mode = "allowlist"
	}
	// An agent's mode may lie over the root's security, or the reverse. The stricter holds.
	for _, security := range []string{"deny", "allowlist", "full"} {
		if s.Mode == security || s.Security == security || c.ExecLimit.Security == security && security != "full" {
			s.Security = security
			break
		}
	}
	return s, nil
}
