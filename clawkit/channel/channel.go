// Package channel is the contract between a bot and a chat app. An adapter only
// translates: access, ordering, splitting and retries are done for it.
package channel

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/chunk"
	"github.com/clawkit-go/openclaw/clawkit/markup"
)

// DefaultAccount is the account of a channel that has only one.
const DefaultAccount = "default"

// Channel is one account on one chat app.
type Channel interface {
	Info() Info
	// Run hands incoming messages to sink until ctx ends, and then returns nil.
	// It outlasts network trouble, and returns an error only for what needs a
	// person, such as a revoked token.
	Run(ctx context.Context, sink Sink) error
	// Send makes one attempt to post one message, and returns the message's id.
	// It may be called before Run has connected, and for several chats at once.
	// A failure is tried again unless it is a [*SendError] that says otherwise.
	Send(ctx context.Context, msg Outbound) (id string, err error)
}

// Sink takes what a running [Channel] produces.
type Sink interface {
	// Receive returns nil once the messages are safely stored. Only then may
	// the adapter acknowledge them to its app. Offering one twice is harmless.
	Receive(ctx context.Context, msgs ...Inbound) error
	// Health reports why messages are not coming in, or nil when they can.
	Health(err error)
	// Recall returns what this account last gave to Remember under key, or nil.
	Recall(ctx context.Context, key string) ([]byte, error)
	// Remember keeps a small value, such as the place in an app's history, across restarts.
	Remember(ctx context.Context, key string, value []byte) error
}

// Info names a channel and says what it can do.
type Info struct {
	Channel string // the app, in lower case: "telegram"
	Account string // empty means [DefaultAccount]

	// Dialect is the app's markup. Unset sends Markdown as it is.
	Dialect markup.Dialect
	// Chunk is the size of one message and where a longer text is cut.
	Chunk chunk.Options
	// Mentions is whether the adapter can tell that the bot was addressed.
	Mentions bool
	// Topics is whether threads are named topics that have settings of their own.
	Topics bool
	// Personal is whether the account is a person's own, so that strangers who
	// write mean that person and must not get a pairing code.
	Personal bool
	// Connectionless is whether all but receiving works without Run, so that any replica may answer.
	Connectionless bool
	// Groups and Threads are whether the app has such places.
	Groups, Threads bool

	// Buttons and Polls are whether Send shows them. Without Polls, a poll is sent as text.
	Buttons, Polls bool
	// MaxFile is the most bytes of a file that Send takes. Zero means that it takes none.
	MaxFile int64
	// Caption is the most text, in Chunk's unit, that goes with a file. Zero means none.
	Caption int
	// EditEvery is the least time between edits in one chat. Zero means no previews, even from an [Editor].
	EditEvery time.Duration
	// Preview is how an answer shows while it is written, where nothing else is set. Empty means [PreviewOff].
	Preview Preview
	// MinBlock is the least text of a streamed block, for apps where many small messages annoy.
	MinBlock int
}

// Preview is how an answer shows while it is being written.
type Preview string

// The values of OpenClaw's streaming.mode.
const (
	PreviewOff      Preview = "off"
	PreviewPartial  Preview = "partial"  // one message, edited as the text grows
	PreviewBlock    Preview = "block"    // the same, in steps of whole paragraphs or sentences
	PreviewProgress Preview = "progress" // what the tools are doing, and then the text
)

// Address returns the account's part of an address.
func (i Info) Address() Address {
	return Address{Channel: i.Channel, Account: cmp.Or(i.Account, DefaultAccount)}
}

// Address is a place where messages appear. Ids are opaque and keep their case.
type Address struct {
	Channel string `json:"channel"`
	Account string `json:"account"`
	Chat    string `json:"chat"`
	Thread  string `json:"thread,omitempty"` // a thread or topic within Chat
}

// String writes the address for logs, as "telegram/default/12345".
func (a Address) String() string {
	return strings.TrimRight(a.Channel+"/"+a.Account+"/"+a.Chat+"/"+a.Thread, "/")
}

// WholeChat returns the address without its thread.
func (a Address) WholeChat() Address {
	a.Thread = ""
	return a
}
