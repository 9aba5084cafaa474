package store

import (
	"context"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/tool"
)

// Inbox takes messages in.
type Inbox interface {
	// Accept stores the arrivals, in order and all or none, and returns a receipt for each.
	Accept(ctx context.Context, arrivals ...Arrival) ([]Receipt, error)
	// Pending lists the sessions that have inputs to run, longest waiting first.
	Pending(ctx context.Context) ([]string, error)
	// Waiting returns what [Claim.Inputs] would, for a reader who holds no claim.
	Waiting(ctx context.Context, session string) ([]Input, error)
}

// Arrival is everything that one incoming message changes.
type Arrival struct {
	// Key makes the arrival count once: another with the same key does nothing.
	// Empty always counts.
	Key     string
	Session string
	// Cancel, if set, picks inputs of the session to remove. It runs inside the commit, perhaps twice.
	Cancel func(Input) bool
	// Configure, if set, changes the session's settings. It runs as Cancel does.
	Configure func(*Settings)
	// Input, if set, joins the session's queue.
	Input *Input
	// Keep, if above zero, makes Input an overheard message. It starts no run,
	// and the session keeps only this many of the newest.
	Keep int
	// Values are set with it, as by [Values.SetValue].
	Values map[string][]byte
	// Letters go straight to the outbox.
	Letters []Letter
}

// Receipt is the outcome of an [Arrival].
type Receipt struct {
	// ID is greater than that of any earlier arrival, and is the id of its
	// input. It is zero for a duplicate.
	ID        int64
	Cancelled []Input
}

// Input is a message that waits for its answer, with the rights that it was admitted with.
type Input struct {
	Message channel.Inbound `json:"message"`
	// Run names the run that will answer it.
	Run   string `json:"run,omitempty"`
	Agent string `json:"agent"`
	Owner bool   `json:"owner,omitempty"`
	// Shared is whether others may come to read the answer, although the chat is direct.
	Shared bool `json:"shared,omitempty"`
	// Command, if set, names work that is done in place of an answer. The text is its argument.
	Command string `json:"command,omitempty"`
	// Instructions and Tools are the operator's settings for this chat.
	Instructions string      `json:"instructions,omitempty"`
	Tools        tool.Policy `json:"tools,omitempty"`
	// Settings replace the session's for this message.
	Settings Settings `json:"settings,omitzero"`
	// Hold is until when more of the same message is awaited.
	Hold time.Time `json:"hold,omitzero"`

	// Only a program or an operator can ask for these. See clawkit.Question.
	Images    []llm.Image      `json:"images,omitempty"`
	Prelude   []llm.Message    `json:"prelude,omitempty"`
	Limited   bool             `json:"limited,omitempty"`
	Timeout   time.Duration    `json:"timeout,omitempty"`
	DeliverTo *channel.Address `json:"deliverTo,omitempty"`
	// Asker is the replica on which a caller waits for the answer.
	Asker string `json:"asker,omitempty"`

	// Errand is set for work that no person has just asked for.
	Errand *Errand `json:"errand,omitempty"`

	// For is the sender, as "channel:id", whose message set off a run that a tool started. Root is that message's run.
	For  string `json:"for,omitempty"`
	Root string `json:"root,omitempty"`
	// Parent, in ParentSession, is the input whose run started this sub-agent, and gets its answer.
	Parent        *Input `json:"parent,omitempty"`
	ParentSession string `json:"parentSession,omitempty"`
	// Report is the session of the sub-agent whose answer this is.
	Report string `json:"report,omitempty"`

	// The store keeps the rest.
	ID      int64  `json:"-"`
	Session string `json:"-"`
	Logged  bool   `json:"-"` // the session's log already holds the message
	Resumes int    `json:"-"` // how often it was taken up again after a crash
}

// Errand is what an input keeps of a plugin.Errand, whose fields these are.
type Errand struct {
	Origin  string `json:"origin"`
	Data    string `json:"data,omitempty"`
	Result  string `json:"result,omitempty"`
	Echo    string `json:"echo,omitempty"`
	Cheap   bool   `json:"cheap,omitempty"`
	Check   bool   `json:"check,omitempty"`
	Hidden  bool   `json:"hidden,omitempty"`
	Awaited bool   `json:"awaited,omitempty"`
}
