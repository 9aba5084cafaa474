package clawkit

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/conduct"
	"github.com/clawkit-go/openclaw/clawkit/delivery"
	"github.com/clawkit-go/openclaw/clawkit/hook"
	"github.com/clawkit-go/openclaw/clawkit/lease"
	"github.com/clawkit-go/openclaw/clawkit/route"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/tool"
	"github.com/clawkit-go/openclaw/clawkit/usage"
)

// setup is the part of a service that comes from its [Bot]. It never changes, but is replaced whole.
type setup struct {
	agents  map[string]*Agent
	gate    route.Gate
	router  route.Router
	program string
	meter   *usage.Meter
	slots   *lease.Pool[string] // one for each run, shared out by sender

	commands  commandTable
	usual     conduct.Manner
	manners   map[route.Account]*conduct.Manner
	hooks     *hook.Set
	guestRate int
	answered  func(channel.Inbound) bool
	retention conduct.Retention
	saveModel func(ctx context.Context, from channel.Address, agent, ref string) error
}

func (s *Service) setup() *setup { return s.current.Load() }

// Check returns the error that Start would give for the bot's own fields, and starts nothing.
func (b *Bot) Check() error {
	_, err := b.newSetup(slog.New(slog.DiscardHandler))
	return err
}

// Update makes a running service follow another bot, but for its Store and
// Logger. A channel that is in both goes on untouched; the others are stopped or
// started. Runs in progress finish as they began. On an error nothing changes.
func (s *Service) Update(b *Bot) error {
	next, err := b.newSetup(s.log)
	if err != nil {
		return fmt.Errorf("clawkit: %w", err)
	}
	s.updating.Lock()
	defer s.updating.Unlock()
	if s.ctx.Err() != nil {
		return ErrClosed
	}
	s.adopt(next, b.Channels)
	s.runAccounts(b.Channels)
	for _, a := range *s.accounts.Load() {
		a.refreshMenu()
	}
	s.watchers.tell(Event{Kind: AccountChanged})
	if err := s.courier.WakeAll(s.ctx); err != nil {
		s.log.Error("letters for a new account wait until its chat is next written to", "error", err)
	}
	return nil
}

func (s *Service) adopt(next *setup, channels []channel.Channel) {
	next.meter.Ledger, next.meter.Shared, next.meter.Warn = s.store, s.replica != nil, s.warnOwners
	if old := s.setup(); old != nil {
		// Both count runs that are in flight.
		if old.slots.Size() == next.slots.Size() {
			next.slots = old.slots
		}
		if slices.Equal(old.meter.Caps, next.meter.Caps) && old.meter.Location.String() == next.meter.Location.String() {
			next.meter = old.meter
		}
	}
	_ = s.channels.Set(channels...) // newSetup has checked them
	s.current.Store(next)
}

func (b *Bot) newSetup(log *slog.Logger) (*setup, error) {
	s := &setup{
		agents: map[string]*Agent{}, gate: b.Allow, router: b.Routes, program: b.Program,
		meter: &usage.Meter{Caps: b.Caps, Location: cmp.Or(b.Location, time.Local)},
		slots: lease.NewPool[string](cmp.Or(max(b.MaxRuns, 0), 16)),
		usual: b.Manner, manners: map[route.Account]*conduct.Manner{}, hooks: b.Hooks,
		guestRate: cmp.Or(max(b.GuestRate, 0), 1000), retention: b.Retention, saveModel: b.SaveModel, answered: b.Answered,
	}
	for account, manner := range b.Manners {
		s.manners[account] = &manner
	}
	if err := s.commands.fill(b); err != nil {
		return nil, err
	}
	paths := map[string]channel.Address{}
	for _, ch := range b.Channels {
		if hook, ok := ch.(channel.Webhook); ok && hook.WebhookPath() != "" {
			if other, taken := paths[hook.WebhookPath()]; taken {
				return nil, fmt.Errorf("the accounts %s and %s are both called at %s; give one another webhookPath", other, ch.Info().Address(), hook.WebhookPath())
			}
			paths[hook.WebhookPath()] = ch.Info().Address()
		}
		if name := ch.Info().Channel; isOwnChannel(name) {
			return nil, fmt.Errorf("the channel name %q is taken by the Service", name)
		}
	}
	if err := new(delivery.Channels).Set(b.Channels...); err != nil {
		return nil, err
	}
	return s, s.enlist(b, log)
}

// enlist checks the bot's agents, fills in their defaults, and tells the router of them.
func (s *setup) enlist(b *Bot, log *slog.Logger) error {
	listed := b.Agents
	if b.Model != nil || len(b.Tools) > 0 || b.Instructions != "" || len(listed) == 0 {
		listed = append([]Agent{{Model: b.Model, Tools: b.Tools, Instructions: b.Instructions}}, listed...)
	}
	s.router.Agents = nil
	if b.Model != nil {
		s.router.Default = cmp.Or(s.router.Default, sessionkey.DefaultAgent)
	}
	for _, agent := range listed {
		agent.ID, agent.Location = sessionkey.AgentID(agent.ID), cmp.Or(agent.Location, s.meter.Location)
		if s.agents[agent.ID] != nil {
			return fmt.Errorf("two agents are named %q", agent.ID)
		}
		if agent.Model == nil {
			return fmt.Errorf("the agent %q has no Model", agent.ID)
		}
		if err := cmp.Or(s.checkPrices(agent.ID, agent.Model, agent.CheapModel, agent.SummaryModel), tool.Check(agent.fixedTools())); err != nil {
			return fmt.Errorf("the agent %q: %w", agent.ID, err)
		}
		agent.Model, agent.CheapModel, agent.SummaryModel = retrying(agent.Model, log), retrying(agent.CheapModel, log), retrying(agent.SummaryModel, log)
		s.agents[agent.ID], s.router.Agents = &agent, append(s.router.Agents, agent.ID)
	}
	for _, c := range b.Caps {
		if c.Agent != "" && s.agents[c.Agent] == nil {
			return fmt.Errorf("a cap names the agent %q, which is not one of %q", c.Agent, s.router.Agents)
		}
	}
	return nil
}
