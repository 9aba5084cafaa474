package plugin

import (
	"context"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/tool"
)

// Errands is a bot as a schedule, a heartbeat or a webhook uses it. A clawkit.Service is one.
type Errands interface {
	// Run stores an errand, which is then done whatever happens next. Fresh is false if its Key came before.
	Run(ctx context.Context, errand Errand) (fresh bool, err error)
	// Results has heard called, until stop is, with the key of each [Errand.Result] that is stored. It must not block.
	Results(heard func(key string)) (stop func())
	// SessionKey returns the full form of a key, and its agent.
	SessionKey(agent, key string) (full, owner string, err error)
	Busy(key string) bool
	// Chat returns the chat that a target means for a session. It fails if there is none.
	Chat(ctx context.Context, session string, to Target) (channel.Address, error)
}

// Errand is work for a bot that no person has just asked for.
type Errand struct {
	Work Work
	// Origin says where it is from, in the operator's words: `the scheduled job "Backup"`.
	Origin string
	// Text is from whoever has the Rights. Data is from anyone, and reaches the model only as information.
	Text, Data string
	Rights     Rights
	// Session is a full key. ID names the run; empty means a new one.
	Session, ID string
	// To, if set, gets the answer, and then the session Echo, if set, is told of it.
	To   channel.Address
	Echo string

	// Model and the rest replace the session's. Cheap takes the agent's cheap model where none is named.
	Model    string
	Cheap    bool
	Thinking llm.Thinking
	Timeout  time.Duration
	// Check is for a run that usually finds nothing. HEARTBEAT_OK with a short remark is then
	// no answer, and leaves no history. With no Text it runs only if notes are waiting.
	Check bool
	// Hidden keeps Text from being passed on to a chat at length.
	Hidden bool
	// Awaited tells the model that a person has set it off, and waits for what comes of it.
	Awaited bool

	// Key makes it count once, and Values are set in the same commit.
	Key    string
	Values map[string][]byte
	// Result, if set, names a value that gets its [Result] as JSON, in the commit of its end.
	Result string
}

// ArrivalKey is Key as the store has it.
func (e Errand) ArrivalKey() string {
	if e.Key == "" {
		return ""
	}
	return "errand\n" + e.Key
}

// MaxRemarkOnOK is how many characters beside HEARTBEAT_OK still mean that all is well.
const MaxRemarkOnOK = 300

// Work is the kind of an [Errand].
type Work int

// The kinds of work. Only Prompt calls a model.
const (
	Prompt  Work = iota // the model gets Text, and its answer is sent
	Say                 // Text is sent as it is, at once
	Command             // Text is run by the tool exec, and its output is sent
	Note                // the model sees Text with the session's next run
)

// Rights are those of the run or person that an errand is done for. The zero value is a guest's.
type Rights struct {
	Sender string `json:"sender,omitempty"` // "channel:id"
	Owner  bool   `json:"owner,omitempty"`
	// Shared is whether others can read what comes of it.
	Shared bool        `json:"shared,omitempty"`
	Tools  tool.Policy `json:"tools,omitempty"`
}

// Target names a chat. The zero Target is the owner's direct chat.
type Target struct {
	// Address may leave out what only one running account fits. With only a Channel, it is the owner's chat there.
	channel.Address
	// Last is where the owner last wrote in the session, if anywhere.
	Last bool
}

// Result is how an [Errand] ended.
type Result struct {
	Ended time.Time `json:"ended"`
	// Text is the answer. Error is a sentence that is fit for a chat.
	Text  string `json:"text,omitempty"`
	Error string `json:"error,omitempty"`
	// Sent is whether anything went to the chat, and Untouched whether no tool was called.
	Sent      bool `json:"sent,omitempty"`
	Untouched bool `json:"untouched,omitempty"`
}

// RunMark is in the key of a session that serves one errand only, and is deleted a while after: "cron:<job>:run:<id>", and likewise for "hook" and "boot".
const RunMark = ":run:"
