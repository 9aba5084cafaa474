package movein

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/outbound"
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
		if guest, err = c.guestOf(ctx, &e.Message); guest != nil {
			shares[guest] = m
		}
		if c.turn.open && c.turn.guest != guest {
			c.turn.guest = nil
		} else {
			c.turn = turn{open: true, guest: guest}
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

// guestOf returns the log that a message would go to today, unless that is the main session's.
func (c *conversation) guestOf(ctx context.Context, m *oldstate.Message) (*log, error) {
	from := c.senderOf(m)
	if !slices.Contains(c.channels(), from.Channel) {
		return nil, nil
	}
	id, unusable := c.senderID(from.Channel, from.ID)
	if unusable == nil && !slices.Contains(c.owners, from.Channel+":"+id) {
		router := c.cfg.Router
		router.Default = c.agent
		msg := channel.Inbound{Sender: id, Type: channel.Direct, From: channel.Address{Chat: id}}
		if to, nowhere := router.Resolve(channel.Info{Channel: from.Channel, Account: from.Account}, msg, false); nowhere == nil && to.Session != c.cfg.Router.Sessions.Main(to.Agent) {
			c.guests = true
			return c.logOf(ctx, to.Session)
		}
	}
	return nil, nil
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
		if apps := c.channels(); len(apps) == 1 && json.NewDecoder(strings.NewReader(rest)).Decode(&info) == nil {
			return store.Sender{Channel: apps[0], ID: string(info.ID)}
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
