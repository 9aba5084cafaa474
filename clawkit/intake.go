package clawkit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/conduct"
	"github.com/clawkit-go/openclaw/clawkit/hook"
	"github.com/clawkit-go/openclaw/clawkit/route"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/trace"
)

// MaxMessage is the most bytes of text that one incoming message may have.
const MaxMessage = 1 << 20

// ErrTooLong reports a message of more than [MaxMessage] bytes.
var ErrTooLong = errors.New("clawkit: the message is longer than 1 MiB")

// intake turns a batch of incoming messages into one commit.
type intake struct {
	*Service
	arrivals []store.Arrival
	effects  []func(store.Receipt) // what each arrival sets off, unless it is a duplicate
	fresh    bool                  // the commit held something that was no duplicate
}

func (in *intake) add(arrival store.Arrival, effect func(store.Receipt)) {
	in.arrivals, in.effects = append(in.arrivals, arrival), append(in.effects, effect)
}

func (in *intake) commit(ctx context.Context) error {
	if len(in.arrivals) == 0 {
		return nil
	}
	receipts, err := in.store.Accept(ctx, in.arrivals...)
	if err != nil {
		for _, arrival := range in.arrivals {
			if arrival.Input != nil {
				in.tell(arrival.Input.Message, trace.Queue, "could not be stored, so the app will offer it again: "+err.Error())
			}
		}
		return fmt.Errorf("store the message: %w", err)
	}
	for i, receipt := range receipts {
		in.fresh = in.fresh || receipt.ID != 0
		if receipt.ID != 0 && in.effects[i] != nil {
			in.effects[i](receipt)
		}
		if receipt.ID != 0 && in.arrivals[i].Configure != nil {
			in.watchers.tell(Event{Kind: SessionChanged, Session: in.arrivals[i].Session})
		}
		if input := in.arrivals[i].Input; receipt.ID == 0 && input != nil {
			in.tell(input.Message, trace.Queue, "not queued again: the same message came before")
		}
	}
	return nil
}

// screen puts a message from a chat app through the gate.
func (in *intake) screen(ctx context.Context, info channel.Info, msg channel.Inbound) error {
	if msg.Time.IsZero() {
		msg.Time = time.Now()
	}
	if answered := in.setup().answered; answered != nil && answered(msg) {
		in.ignore(msg, "an earlier program has answered it")
		return nil
	}
	for i := range msg.Files {
		msg.Files[i].Path = "" // or an adapter could have any file read
		if file := &msg.Files[i]; file.Quoted && file.Kind == channel.Voice {
			file.Kind = channel.Audio // its words are not the sender's
		}
	}
	part, pasted := in.pastes.continues(msg)
	msg.Mentioned = msg.Mentioned || part
	decision, err := in.decide(ctx, info, msg)
	if err != nil {
		return err
	}
	if decision.HideQuote {
		msg.Untrusted.Quoted, msg.Files = nil, slices.DeleteFunc(slices.Clone(msg.Files), func(f channel.File) bool { return f.Quoted })
	}
	if msg.Event != "" {
		in.noteEvent(msg, decision)
		return nil
	}
	in.stories.Open(msg, decision.Session)
	switch decision.Verdict {
	case route.Answer:
		if !decision.Owner && !in.floods.allow(senderID(msg), in.setup().guestRate) {
			return in.slowDown(ctx, store.Input{Message: msg, Session: decision.Session})
		}
		msg.Mentioned = decision.Addressed
		in.pastes.expectMore(msg)
		if pasted { // it may begin inside code, so only a line typed after the paste is a command
			text := strings.TrimSpace(msg.Untrusted.Text)
			decision.Commands = decision.Commands && (strings.HasPrefix(text, "/") && !strings.Contains(text, "\n") || isStopWord(text))
		}
		in.tell(msg, trace.Gate, "admitted as "+choose(decision.Owner, "the owner: ", "a guest: ")+decision.Reason)
		in.tell(msg, trace.Route, "agent "+decision.Agent+" by "+decision.MatchedBy+", session "+decision.Session)
		return in.admit(ctx, store.Input{
			Message: msg, Run: rand.Text(), Session: decision.Session, Agent: decision.Agent,
			Owner: decision.Owner, Instructions: decision.Instructions, Tools: decision.Tools,
		}, decision.Commands)
	case route.Pair:
		in.tell(msg, trace.Gate, decision.Reason)
		return in.offerPairing(ctx, msg)
	case route.Observe:
		in.tell(msg, trace.Gate, "not answered: "+decision.Reason)
		in.overhear(msg, decision.Session, decision.HistoryLimit)
	default:
		in.ignore(msg, decision.Reason)
	}
	return nil
}

// overhear keeps a message for the session's next run, among at most keep others.
func (in *intake) overhear(msg channel.Inbound, session string, keep int) {
	if keep > 0 && len(msg.Untrusted.Text) <= MaxMessage {
		in.add(store.Arrival{Key: arrivalKey(msg), Session: session, Input: &store.Input{Message: msg}, Keep: keep}, nil)
	}
}

// noteEvent keeps an edit, a reaction or a vote of someone who is admitted.
func (in *intake) noteEvent(msg channel.Inbound, decision route.Decision) {
	const keptInDirectChats = 20
	heard := in.setup().manner(msg.From).Reactions
	if decision.Session == "" || msg.Event == channel.Reacted && heard != conduct.AllReactions && (heard == conduct.NoReactions || !msg.Mentioned) {
		return
	}
	if msg.IsDirect() {
		decision.HistoryLimit = keptInDirectChats
	}
	in.overhear(msg, decision.Session, decision.HistoryLimit)
}

func (in *intake) ignore(msg channel.Inbound, reason string) {
	in.log.Info("a message was ignored", "chat", msg.From, "sender", msg.Sender, "reason", reason)
	in.tell(msg, trace.Gate, "ignored: "+reason)
}

// decide asks the gate, and asks again with what only the store knows, where that can matter.
func (in *intake) decide(ctx context.Context, info channel.Info, msg channel.Inbound) (route.Decision, error) {
	setup := in.setup()
	_, isCommand := setup.commands.in(msg)
	facts := route.Facts{Command: isCommand}
	decision := route.Decide(&setup.gate, &setup.router, info, msg, facts)
	if !decision.Owner || len(setup.gate.Owners) == 0 {
		record, err := in.store.Pairing(ctx, senderOf(msg))
		if err == nil && decision.Owner {
			facts.OwnerNamed, err = in.desk.HasOwner(ctx)
		}
		if err != nil {
			return decision, err
		}
		facts.Paired, facts.PairedOwner = record.Approved, record.Approved && record.Owner
		decision = route.Decide(&setup.gate, &setup.router, info, msg, facts)
	}
	if msg.IsDirect() || decision.Session == "" {
		return decision, nil
	}
	state, err := in.store.Session(ctx, decision.Session)
	if state.Settings.Activation != "" {
		facts.RequireMention = new(state.Settings.Activation == "mention")
	}
	facts.Joined = msg.From.Thread != "" && !info.Topics && state.End > 0 && state.Settings.Activation != "mention"
	return route.Decide(&setup.gate, &setup.router, info, msg, facts), err
}

// admit takes a message that is to be answered.
func (in *intake) admit(ctx context.Context, input store.Input, mayCommand bool) error {
	arrival := store.Arrival{Key: arrivalKey(input.Message), Session: input.Session}
	switch {
	case len(input.Message.Untrusted.Text) > MaxMessage:
		in.respond(arrival, failure(input, ErrTooLong))
	case mayCommand:
		return in.obey(ctx, arrival, input)
	default:
		in.enqueue(arrival, input)
	}
	return nil
}

func (in *intake) enqueue(arrival store.Arrival, input store.Input) {
	manner := in.setup().manner(input.Message.From)
	arrival.Input, input.Hold = &input, holdFor(input, manner)
	in.add(arrival, func(receipt store.Receipt) {
		input.ID = receipt.ID
		running := in.workers.State(input.Session)
		in.tell(input.Message, trace.Queue, choose(running != nil, "stored, behind the session's current run", "stored"))
		running.arrived(input)
		in.replica.publishArrival(input)
		in.workers.Wake(input.Session)
		in.acknowledge(input, false)
		hook.MessageReceived.Notify(in.ctx, in.setup().hooks, hook.Received{Scope: scopeOf(input), Message: input.Message})
	})
}

// respond answers at once, whatever the session is busy with.
func (in *intake) respond(arrival store.Arrival, r reply) {
	r = in.vetted(r)
	arrival.Letters = in.letters(r)
	in.add(arrival, func(store.Receipt) { in.dispatch(r, arrival.Letters) })
}

// arrivalKey is empty for a question, which no app offers again.
func arrivalKey(msg channel.Inbound) string {
	return choose(msg.From.Channel == askChannel, "", msg.Key())
}
