package channel

import (
	"cmp"
	"strings"
	"time"
)

// ChatType is the kind of a conversation.
type ChatType string

// The kinds of conversation.
const (
	Direct ChatType = "direct"
	Group  ChatType = "group"
	Room   ChatType = "channel" // a named room of a server or workspace
)

// Event is something that people do to a message. It starts no run; the model hears of it with the next message.
type Event string

// The kinds of event. [Inbound.ID] names the message concerned, so each needs an [Inbound.EventID].
const (
	Edited  Event = "edited"  // the text is the new one, and replaces that of a message that still waits
	Reacted Event = "reacted" // the text is the emoji that was added
	Voted   Event = "voted"   // the text is the options chosen, one on each line
)

// Inbound is a message from a chat app. The app vouches for every field but
// Untrusted. Its JSON form is what stores keep.
type Inbound struct {
	// ID is the app's id of the message, unique in its chat.
	ID string `json:"id"`
	// EventID recognises the message when the app offers it again. It is
	// needed only where ID can recur in one chat; empty means ID.
	EventID string `json:"eventId,omitempty"`
	// Event is empty for a new message.
	Event Event `json:"event,omitempty"`
	// From is where the message was written, and so where the answer goes.
	// The bot fills in Channel and Account.
	From Address  `json:"from"`
	Type ChatType `json:"type,omitempty"` // empty means [Direct]
	// Sender is an id that never changes hands; not a user name.
	Sender string    `json:"sender"`
	Time   time.Time `json:"time,omitzero"`

	// Mentioned is whether the message names the bot or replies to it.
	Mentioned bool `json:"mentioned,omitempty"`
	// Continues is whether the app may have cut a long text here, so that the
	// rest follows in a moment.
	Continues bool `json:"continues,omitempty"`
	// Album is the same for messages whose files were sent together.
	Album string `json:"album,omitempty"`
	// Files are fetched through [Opener] when the message is answered.
	Files []File `json:"files,omitempty"`

	// Where the chat sits, for apps that have such things.
	ParentChat string   `json:"parentChat,omitempty"`
	Guild      string   `json:"guild,omitempty"`
	Team       string   `json:"team,omitempty"`
	Roles      []string `json:"roles,omitempty"`
	// FormerChat is the id that the chat had before its app gave it a new one. Its session and settings carry over.
	FormerChat string `json:"formerChat,omitempty"`

	Untrusted Untrusted `json:"untrusted"`
}

// IsDirect reports whether the chat is between the bot and one person.
func (m Inbound) IsDirect() bool { return m.Type == "" || m.Type == Direct }

// Key is the same whenever an app offers one message, and empty if the message has no id.
func (m Inbound) Key() string {
	id := cmp.Or(m.EventID, m.ID)
	if id == "" {
		return ""
	}
	return strings.Join([]string{m.From.Channel, m.From.Account, m.From.Chat, id}, "\n")
}

// Untrusted is everything in a message that people can choose. It reaches the
// model only as user content, never in the system prompt, and never decides access.
type Untrusted struct {
	// Text is the message, with LF line ends. A command addressed to this bot
	// has its plain form: "/status", not "/status@bot".
	Text       string `json:"text"`
	SenderName string `json:"senderName,omitempty"`
	ChatTitle  string `json:"chatTitle,omitempty"`
	// Quoted is the message that this one replies to.
	Quoted *Quote `json:"quoted,omitempty"`
	// ForwardedFrom names the author of a forwarded message, which is never a command.
	ForwardedFrom string `json:"forwardedFrom,omitempty"`
	// Attachments describes what came with the text and is no file: "location 52.5, 13.4", "sticker 👍".
	Attachments []string `json:"attachments,omitempty"`
}

// Quote is an earlier message that another refers to.
type Quote struct {
	SenderName string `json:"senderName,omitempty"`
	Text       string `json:"text"`
}
