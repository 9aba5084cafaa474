package movein

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/outbound"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// turn is the work on a message of a main session, up to its answer.
type turn struct {
	open  bool
	guest *log // nil if it is not a guest's alone
}

func (c *conversation) isMain() bool { return c.session.Key == c.cfg.Router.Sessions.Main(c.agent) }

// share says which sessions get a message. OpenClaw has all direct chats in the main session, which here is the owner's.
// A guest gets just what their chat showed: their own messages, and the answers to those alone.
// With no owner, the main session also keeps everything, for whoever becomes one.
func (c *conversation) share(ctx context.Context, e *oldstate.Event, m llm.Message) (shares map[*log]llm.Message, err error) {
	shares = map[*log]llm.Message{c.own: m}
	if !c.isMain() || isEcho(&e.Message) {
		return shares, nil
	}
	guest := c.turn.guest
	switch {
	case e.Message.Role == "user":
		if guest, err = c.begin(ctx, &e.Message); guest != nil {
			shares[guest] = m
		}
	case m.Role == llm.Assistant && len(m.Calls) == 0:
		if c.turn = (turn{}); guest != nil {
			shares[guest] = llm.Message{Role: llm.Assistant, Model: m.Model, Text: outbound.Filter(e.Message.Content.Text()).Text}
		}
	case m.Role == llm.User: // a note to the agent
		if guest = nil; !c.turn.open {
			c.turn = turn{}
		}
	}
	if guest != nil && len(c.owners) > 0 {
		delete(shares, c.own)
	}
	return shares, err
}

// begin opens a turn for a user's message, or joins the one that is open. It returns the sender's log, if that is a guest.
func (c *conversation) begin(ctx context.Context, m *oldstate.Message) (*log, error) {
	guest, err := c.guestOf(ctx, m)
	if c.turn.open && c.turn.guest != guest {
		c.turn.guest = nil
	} else {
		c.turn = turn{open: true, guest: guest}
	}
	return guest, err
}

// pass follows the turns through a message that is not taken, as it too decides whom the next answer is for.
func (c *conversation) pass(ctx context.Context, e *oldstate.Event) (err error) {
	switch m := &e.Message; {
	case m.StopReason == "error" || m.StopReason == "aborted":
		c.turn.open = false // a second attempt may yet answer it
	case m.Role == "user" && c.isMain() && !isCarrier(e): // such as a voice note, which has no text
		_, err = c.begin(ctx, m)
	}
	return err
}

// guestOf returns the log that a message would go to today, unless that is the main session's.
func (c *conversation) guestOf(ctx context.Context, m *oldstate.Message) (*log, error) {
	from := c.senderOf(m)
	id, unusable := c.senderID(from.Channel, from.ID)
	if unusable != nil || !slices.Contains(c.channels(), from.Channel) { // so only OpenClaw's word tells a guest from the owner
		_, isApp := plugin.Channels.Get(&c.Plugins, from.Channel)
		if wasOwner := m.Origin.SenderIsOwner; !isApp || from.ID == "" || wasOwner == nil || *wasOwner {
			return nil, nil
		}
		id = cmp.Or(id, from.ID)
	}
	router := c.cfg.Router
	router.Default = c.agent
	msg := channel.Inbound{Sender: id, Type: channel.Direct, From: channel.Address{Chat: id}}
	to, nowhere := router.Resolve(channel.Info{Channel: from.Channel, Account: from.Account}, msg, false)
	if slices.Contains(c.owners, from.Channel+":"+id) || nowhere != nil || to.Session == router.Sessions.Main(to.Agent) {
		return nil, nil
	}
	l, err := c.logOf(ctx, to.Session)
	c.guests, l.guest = true, from.Channel+":"+id
	return l, err
}

// senderOf also reads the two headings with which earlier releases began a message. No sender can write before those.
func (c *conversation) senderOf(m *oldstate.Message) store.Sender {
	if from := m.Origin; from.Transport.Channel != "" {
		return store.Sender{Channel: from.Transport.Channel, Account: from.SenderIdentity.AccountID, ID: string(from.SenderID)}
	}
	text := m.Content.Text()
	if rest, ok := strings.CutPrefix(text, "Conversation info (untrusted metadata):\n```json\n"); ok {
		var info struct {
			ID oldstate.ID `json:"sender_id"`
		}
		if json.NewDecoder(strings.NewReader(rest)).Decode(&info) == nil {
			return store.Sender{Channel: c.appOf(string(info.ID)), ID: string(info.ID)}
		}
	}
	var from store.Sender
	if heading, _, ok := strings.Cut(text, "] "); ok && strings.HasPrefix(heading, "[") { // [Telegram Name (@user) id:123 +2m 2026-01-20 10:00 UTC]
		for i, word := range strings.Fields(heading[1:]) {
			if id, ok := strings.CutPrefix(word, "id:"); i == 0 {
				from.Channel = strings.ToLower(word)
			} else if ok || i == 1 && from.Channel == "whatsapp" && strings.HasPrefix(word, "+") {
				from.ID = id
			}
		}
	}
	return from
}

// appOf returns the only chat app, or else the only one that lets in a sender of this id.
func (m *mover) appOf(written string) string {
	apps := m.channels()
	if len(apps) > 1 {
		apps = slices.DeleteFunc(apps, func(app string) bool {
			id, err := m.senderID(app, written)
			return err != nil || !slices.Contains(m.people, app+":"+id)
		})
	}
	if len(apps) != 1 {
		return ""
	}
	return apps[0]
}
