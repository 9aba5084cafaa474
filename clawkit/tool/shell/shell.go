// Package shell gives a model the tools exec and process, for the owner only.
// Commands run in a sandbox, and whatever needs more goes to [tool.Approve].
package shell

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/sandbox"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/tool"
)

// Options say where commands run, and which run unasked.
type Options struct {
	Workspace string
	// Sandbox is where commands run. With none, each runs on the host, once it is approved.
	Sandbox sandbox.Backend
	// Environ is the whole environment of commands on the host. Nothing is inherited.
	Environ []string
	Policy  Policy
	// Values keeps what the owner has allowed for good. Nil keeps it in memory.
	Values store.Values
	// Skill, if set, returns the skill that a simple command belongs to.
	Skill func(words []string) (plugin.SkillUse, bool)
}

type shell struct {
	Options
	// sandboxFor also reports whether that sandbox is demanded, and so is never lifted.
	sandboxFor func(tool.Caller) (backend sandbox.Backend, demanded bool)
	noElevated bool
	// writable lists where the agent can put files without asking.
	writable []string
	grants   grants
	jobs     jobs
}

// New returns exec and process. It starts nothing; closing the kit ends their jobs.
func New(options Options) (tool.Kit, error) {
	s := &shell{Options: options, sandboxFor: func(tool.Caller) (sandbox.Backend, bool) { return options.Sandbox, false }}
	if native, ok := options.Sandbox.(*sandbox.Native); ok {
		s.writable = []string{native.Private}
	}
	if err := s.Policy.check(); err != nil {
		return tool.Kit{}, err
	}
	return s.kit("")
}

func (s *shell) kit(agent string) (_ tool.Kit, err error) {
	if s.Workspace == "" {
		return tool.Kit{}, errors.New("the shell needs a workspace")
	}
	if s.Workspace, err = filepath.Abs(s.Workspace); err != nil || s.Policy.Security == "deny" {
		return tool.Kit{}, err
	}
	s.writable = append(s.writable, s.Workspace)
	s.grants.values, s.grants.key, s.grants.life = s.Values, grantsKey+agent, time.Duration(s.Policy.GrantExpiryDays)*24*time.Hour
	s.jobs.keep = cmp.Or(time.Duration(s.Policy.CleanupMs)*time.Millisecond, 30*time.Minute)
	return tool.Kit{Tools: []tool.Tool{s.execTool(), s.processTool()}, Commands: commands, Status: s.status, Close: s.jobs.close}, nil
}

// status tells the owner why commands ask, where they would not expect it.
func (s *shell) status() []string {
	backend, _ := s.sandboxFor(tool.Caller{Owner: true, Main: true})
	if err := usable(backend); err != nil && s.Policy.Security != "full" {
		return []string{"Commands need your approval, as " + err.Error()}
	}
	return nil
}

func usable(backend sandbox.Backend) error {
	if backend == nil {
		return sandbox.ErrUnavailable
	}
	if checked, ok := backend.(interface{ Check() error }); ok {
		return checked.Check()
	}
	return nil
}

// Plugin provides the tools "exec" and "process".
func Plugin() plugin.Plugin {
	return plugin.Plugin{
		Manifest: plugin.Manifest{
			ID: "shell", Name: "Shell", Description: "Run commands, in a sandbox",
			Provides: plugin.Toolsets.Declare("shell"),
		},
		Register: func(r *plugin.Registrar) error {
			plugin.Toolsets.Add(r, "shell", plugin.Toolset{Keys: []string{policyKey, elevatedKey, sandbox.Key}, New: configure})
			return nil
		},
	}
}

func configure(c plugin.ToolConfig) (tool.Kit, error) {
	settings, err := readSettings(c)
	if err != nil {
		return tool.Kit{}, err
	}
	if len(settings.PathPrepend) > 0 {
		path := append(settings.PathPrepend, sandbox.Getenv(c.Environ, "PATH"))
		c.Environ = append(slices.Clip(c.Environ), "PATH="+strings.Join(path, string(filepath.ListSeparator)))
	}
	sandboxes, err := sandbox.Select(c)
	if err != nil {
		return tool.Kit{}, err
	}
	s := &shell{sandboxFor: sandboxes.For, noElevated: !settings.elevated, writable: []string{c.OwnDir}}
	s.Options = Options{Workspace: c.Workspace, Environ: c.Environ, Policy: settings.Policy, Values: c.Values}
	s.Skill = func(words []string) (plugin.SkillUse, bool) {
		if c.Commons == nil || c.Commons.Skill == nil {
			return plugin.SkillUse{}, false
		}
		return c.Commons.Skill(words)
	}
	kit, err := s.kit(c.Agent)
	kit.Close = func() error { return errors.Join(s.jobs.close(), sandboxes.Close()) }
	return kit, err
}
