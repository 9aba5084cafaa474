package clawkit

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/clawkit-go/openclaw/clawkit/approval"
	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/tool"
	"github.com/clawkit-go/openclaw/clawkit/trace"
)

// Approvals returns the requests that wait for the owner. Whoever may call it counts as the owner.
func (s *Service) Approvals() *approval.Desk { return &s.approvals }

func (s *Service) approvalChanged(r approval.Request, open bool) {
	event := Event{Kind: ApprovalClosed, Session: r.Session, Run: r.Run, Agent: r.Agent, Approval: r, Remote: r.Remote}
	if open {
		event.Kind = ApprovalOpened
	}
	if r.Remote {
		s.tellRemote(event)
	} else {
		s.watchers.tell(event)
	}
}

// approve asks in the chat that the run came from if that is the owner's, and otherwise in the owners' direct chats.
func (t *turn) approve(ctx context.Context, request tool.Request) (tool.Decision, error) {
	origin := t.lead
	for origin.Parent != nil {
		origin = *origin.Parent
	}
	chats, asker := []channel.Address{origin.Message.From}, t.askerOf(t.lead)
	if !origin.Owner || isOwnChannel(origin.Message.From.Channel) {
		var err error
		if chats, err = t.ownerChats(ctx); err != nil {
			return "", err
		}
	}
	if len(chats) == 0 && len(t.watchers.list()) == 0 && !asker.watched() {
		return "", tool.ErrNoAnswer
	}
	defer t.deadline.pause()()
	ticket, err := t.approvals.Open(approval.Request{Request: request, Agent: t.lead.Agent, Session: t.key, Run: t.lead.Run})
	if err != nil {
		return "", err
	}
	defer ticket.Withdraw()

	r := ticket.Request()
	t.tell(t.lead.Message, trace.Tool, "waiting for the owner to answer the approval "+r.ID)
	asker.hear(Event{Kind: ApprovalOpened, Session: t.key, Run: t.lead.Run, Agent: t.lead.Agent, Approval: r})
	if _, err := t.approvals.Find(r.ID); err == nil { // the asker has not settled it
		if err := t.askIn(ctx, chats, r, origin); err != nil {
			return "", err
		}
	}
	return ticket.Wait(ctx).Outcome()
}

func (s *Service) askIn(ctx context.Context, chats []channel.Address, r approval.Request, origin store.Input) error {
	text := "**Approve this?**\n" + verbatim(r.Action)
	for _, line := range [][2]string{{"In", r.Dir}, {"Needs", r.Why}, {"Always would allow", r.Always}, {"For the guest", choose(origin.Owner, "", senderOfInput(origin))}} {
		if line[1] != "" {
			text += "\n" + line[0] + ": " + code(visible(line[1]))
		}
	}
	var buttons []channel.Button
	for _, decision := range r.Decisions() {
		buttons = append(buttons, channel.Button{Label: strings.ReplaceAll(string(decision), "-", " "), Text: fmt.Sprintf("/approve %s %s", r.ID, decision)})
		text += "\n" + code(buttons[len(buttons)-1].Text)
	}
	var letters []store.Letter
	for _, chat := range chats {
		letters = append(letters, s.channels.Letters(channel.Outbound{To: chat, Text: text, Buttons: buttons})...)
	}
	_, err := s.store.Accept(ctx, store.Arrival{Letters: letters})
	s.post(letters)
	return err
}

// visible quotes text in which a character could hide or reorder the rest.
func visible(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// verbatim shows text in a block that it cannot end.
func verbatim(text string) string { return fenced(visible(text)) }

func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "\n" + text + "\n" + fence
}

// answerApproval runs /approve.
func (s *Service) answerApproval(by store.Input, args string) string {
	id, word, _ := strings.Cut(strings.Join(strings.Fields(args), " "), " ")
	if !by.Owner {
		return "Only the owner can approve."
	}
	if id == "" {
		return "Write `/approve <id> allow-once`, `allow-always` or `deny`, as the request shows."
	}
	decision := approval.ParseDecision(word)
	if err := s.approvals.Resolve(id, decision, senderID(by.Message)); err != nil {
		return "Not done: " + err.Error() + "."
	}
	return choose(decision == approval.Deny, "Denied.", "Approved.")
}
