// Package clawkit builds assistants that live in chat apps. A [Bot] joins
// models, tools and channels; everything it is made of is a package of its own.
//
// A message goes one way: channel, gate, inbox, command or agent loop, outbox,
// channel. With a durable [store.Store], a crash at any point loses nothing and
// runs no tool twice.
package clawkit

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/agentloop"
	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/command"
	"github.com/clawkit-go/openclaw/clawkit/compaction"
	"github.com/clawkit-go/openclaw/clawkit/conduct"
	"github.com/clawkit-go/openclaw/clawkit/hook"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/media"
	"github.com/clawkit-go/openclaw/clawkit/route"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/tool"
	"github.com/clawkit-go/openclaw/clawkit/usage"
)

// Bot describes an assistant. It reads no file or environment variable unless
// one of its parts is told to, and several can run in one process.
// Do not change what it points to while it runs; see [Service.Update].
type Bot struct {
	// Model, Tools and Instructions make the agent "main". See [Agent].
	Model        llm.Model
	Tools        []tool.Tool
	Instructions string
	// Agents are further agents, for Routes to choose from.
	Agents []Agent

	// Commands are slash commands beside the built-in ones.
	Commands []command.Command

	Channels []channel.Channel
	// Allow says who may talk to the bot. Unset admits nobody.
	Allow route.Gate
	// Answered, if set, reports the messages that an earlier program has dealt with. They are ignored.
	Answered func(channel.Inbound) bool
	// Routes picks the agent and session of each message. Unset sends all to
	// "main", and keeps each guest and group apart from the owner.
	Routes route.Router

	// Manner is how the bot behaves in a chat, and Manners replaces it for an account, or with [route.Any] for an app.
	Manner  conduct.Manner
	Manners map[route.Account]conduct.Manner
	// ResetWords are more ways to say /new.
	ResetWords []string
	// Hooks, if set, observe, rewrite or block what the bot does.
	Hooks *hook.Set

	// Store unset keeps state in memory. The bot does not close it.
	// Bots on one [store.Shared] are replicas that serve as one; the limits below are then each replica's, but for Caps.
	Store store.Store
	// MaxRuns limits the sessions that run at once, not counting sub-agents. Zero means 16.
	// Senders who wait take turns.
	MaxRuns int
	// GuestRate is how many messages an hour one guest may send. Zero means 1000.
	GuestRate int
	// Retention deletes old sessions. Unset keeps all.
	Retention conduct.Retention
	// Caps limit spending. A model that they cover needs an [llm.Info.Price].
	Caps []usage.Cap
	// Location is the time zone of the days and months of Caps and /usage. Nil means [time.Local].
	Location *time.Location
	// Logger unset means [slog.Default].
	Logger *slog.Logger
	// Program is how the operator calls a CLI with openclaw's pairing commands.
	// If it is set, the bot quotes those commands where they are needed.
	Program string
	// SaveModel, if set, makes a model the default of an agent, or if agent is empty of all, for /model -a and -g.
	// From is the chat that asks.
	SaveModel func(ctx context.Context, from channel.Address, agent, ref string) error
}

// Agent is a model with its tools and instructions.
type Agent struct {
	ID    string // empty means "main"
	Name  string // what it calls itself, if anything
	Emoji string // what it acknowledges messages with
	// Model's calls are retried as by a [fallback.Chain]. Pass a chain of your own to fail over.
	Model llm.Model
	// CheapModel, if set, writes summaries and takes over at a cap with Downgrade.
	// SummaryModel, if set, writes the summaries instead.
	CheapModel, SummaryModel llm.Model
	Thinking                 llm.Thinking
	// Models, if set, makes the model that a question or a session names in place of Model.
	Models func(ctx context.Context, ref string) (llm.Model, error)
	// Choices, if set, lists what /model offers. A guest can choose nothing else.
	Choices func() []Choice
	// Harness, if set, runs in place of the agent loop.
	Harness agentloop.Harness
	// Engine keeps a history inside the model's window. Nil means a [compaction.Summarizer].
	Engine compaction.Engine

	// Media takes the files that come and go, and brings voice and pictures. Nil
	// passes on photos and text documents, through a temporary directory. The bot does not close it.
	Media *media.Desk

	Tools []tool.Tool
	// Kits are more tools, which come with prompt text, commands or status. The bot does not close them.
	Kits []tool.Kit
	// Policy narrows Tools. Guests get only tools that are open to them in any case.
	Policy tool.Policy
	// Instructions go into the system prompt of every chat.
	Instructions string
	// Notes, if set, returns more of the system prompt for each run. Private is
	// true only where the owner alone is listening.
	Notes func(private bool) string
	// Remember, if set, saves notes from the owner's private chats before they are summarised.
	Remember func(now time.Time, notes string) error
	// Timeout limits one run. Zero means 30 minutes, and below zero no limit.
	Timeout time.Duration
	// Location is the time zone in which the model sees times. Nil means the bot's.
	Location *time.Location
}

// Choice is a model that a session can switch to.
type Choice struct {
	Ref   string // "provider/id"
	Alias string // a short name, which also works as a command; it may be empty
}

// Run serves the channels until ctx ends, and then returns nil. It returns an
// error if the bot cannot start, or once every channel has failed for good.
func (b *Bot) Run(ctx context.Context) error {
	if len(b.Channels) == 0 {
		return errors.New("clawkit: Bot.Channels is empty; add a channel, or use Start and Ask")
	}
	service, err := b.Start(ctx)
	if err != nil {
		return err
	}
	select {
	case err = <-service.allFailed:
	case <-ctx.Done():
	}
	service.Close()
	return err
}
