package manage

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/tool"
)

func (m *manager) toolsCommand() *cobra.Command {
	var guest string
	var group bool
	explain := m.forAgent(m.command("explain [tool]", "Say which tools a caller gets, and why not the others", cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
		return m.explainTools(ctx, tool.Canonical(strings.Join(args, "")), tool.Caller{Sender: guest, Owner: guest == "", Shared: group, Main: guest == "" && !group})
	}))
	explain.Flags().StringVar(&guest, "guest", "", "for this sender, as channel:id, in place of the owner")
	explain.Flags().BoolVar(&group, "group", false, "in a group chat, before that group's own rules")
	return frame.Group("tools", "The agents' tools", explain)
}

func (m *manager) explainTools(ctx context.Context, name string, caller tool.Caller) error {
	type entry struct {
		Tool      string `json:"tool"`
		Available bool   `json:"available"`
		Why       string `json:"why,omitempty"`
	}
	cfg, settings, err := m.loadAgent(ctx)
	if err != nil {
		return err
	}
	values := store.NewMemory()
	var policy host.ExecPolicy
	err = host.PeekState(ctx, cfg, func(db store.Store) (err error) {
		policy, err = host.ReadExecPolicy(ctx, cfg, db)
		return cmp.Or(err, policy.Save(ctx, values))
	})
	if err != nil {
		return err
	}
	bot, _, err := m.Bot(ctx, cfg, values, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	agent := bot.Agents[slices.IndexFunc(bot.Agents, func(a clawkit.Agent) bool { return a.ID == settings.ID })]
	caller.Models = slices.DeleteFunc(append([]string{agent.Model.Info().Ref(), settings.CheapModel}, settings.Fallbacks...), func(ref string) bool { return ref == "" })

	var entries []entry
	rows := []string{row("TOOL", "AVAILABLE")}
	for _, t := range agent.AllTools(ctx) {
		if spec := t.Spec(); strings.EqualFold(cmp.Or(name, spec.Name), spec.Name) {
			why, verdict := agent.Policy.Refusal(spec, caller), "yes"
			if why != "" {
				verdict = "no: " + why
			}
			entries, rows = append(entries, entry{spec.Name, why == "", why}), append(rows, row(spec.Name, verdict))
		}
	}
	var notes []string
	if limit := policy.Explain(agent.ID); limit != "" {
		notes = append(notes, limit+" To end that, run: "+m.LiftExecPolicy())
	}
	for _, kit := range agent.Kits {
		if kit.Status != nil {
			notes = append(notes, kit.Status()...)
		}
	}
	if name != "" && entries == nil {
		return fmt.Errorf("the agent %q has no tool %q: it is not in this build, is turned off, or lacks a program or a key that it needs\n%s", agent.ID, name, strings.Join(notes, "\n"))
	}
	return m.show(map[string]any{"agentId": agent.ID, "tools": list(entries), "notes": list(notes)}, append(rows, notes...))
}
