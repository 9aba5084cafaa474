package clawkit

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/outbound"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/internal/untrusted"
)

var _ plugin.Errands = (*Service)(nil)

// noted is the event of a message that the runtime leaves for a session's next run.
const noted channel.Event = "notice"

const (
	keptNotes  = 50
	maxSummary = 4000 // characters of an answer that its result keeps
)

// Run implements [plugin.Errands].
func (s *Service) Run(ctx context.Context, e plugin.Errand) (fresh bool, err error) {
	q := Question{Owner: true, Session: e.Session, ID: e.ID, Text: "errand", Model: e.Model, Thinking: e.Thinking, Timeout: e.Timeout}
	input, err := s.input(ctx, q, submitChannel)
	if err != nil {
		return false, err
	}
	if len(e.Text)+len(e.Data) > MaxMessage {
		return false, badRequest("%w", ErrTooLong)
	}
	input.Errand = &store.Errand{Origin: e.Origin, Data: e.Data, Result: e.Result, Echo: e.Echo, Cheap: e.Cheap, Check: e.Check, Hidden: e.Hidden, Awaited: e.Awaited}
	input.For, input.Owner, input.Limited, input.Tools = cmp.Or(e.Rights.Sender, "errand:"+choose(e.Rights.Owner, "owner", "guest")), e.Rights.Owner, true, e.Rights.Tools
	input.Message.Untrusted.Text, input.Shared = e.Text, e.Rights.Shared || input.Shared && !e.Rights.Owner || s.othersRead(ctx, input.Session) || s.othersRead(ctx, e.Echo)
	if e.To.Chat != "" {
		input.DeliverTo, input.Shared = &e.To, input.Shared || !s.isOwners(ctx, e.To, e.Echo)
	}

	in, arrival := intake{Service: s}, store.Arrival{Key: e.ArrivalKey(), Session: input.Session, Values: e.Values}
	switch e.Work {
	case plugin.Note:
		arrival.Input, arrival.Keep = note(e.Origin, e.Text), keptNotes
		in.add(arrival, nil)
	case plugin.Say:
		r := s.vetted(reply{to: input, text: outbound.Filter(e.Text).Text})
		arrival.Letters = s.letters(r)
		after := append([]store.Arrival{arrival}, errandEnd(r, len(arrival.Letters) > 0)...)
		for i, next := range after {
			next.Key = choose(arrival.Key == "", "", arrival.Key+strings.Repeat("\n", i))
			in.add(next, func(store.Receipt) {
				fresh = fresh || i == 0
				s.post(next.Letters)
				s.arrived(next)
			})
		}
	case plugin.Command:
		args, _ := json.Marshal(map[string]string{"command": e.Text})
		input.Command, input.Message.Untrusted.Text = doTool, "exec "+string(args)
		fallthrough
	default:
		s.stories.Open(input.Message, input.Session)
		in.enqueue(arrival, input)
	}
	err = in.commit(ctx)
	return fresh || in.fresh && e.Work != plugin.Say, err
}

func note(origin, text string) *store.Input {
	return &store.Input{Message: channel.Inbound{Event: noted, Sender: origin, Time: time.Now(), Untrusted: channel.Untrusted{Text: text}}}
}

// errandEnd is what is committed with an errand's reply: its result, and word of it for the session that it is for.
func errandEnd(r reply, sent bool) (arrivals []store.Arrival) {
	errand := r.to.Errand
	if errand == nil {
		return nil
	}
	if errand.Result != "" {
		result := plugin.Result{Ended: time.Now(), Sent: sent && r.err == nil, Untouched: !r.touched}
		if result.Text, _ = untrusted.Head(r.text, maxSummary); r.err != nil {
			result.Text, result.Error = "", cmp.Or(result.Text, "It was stopped.")
		}
		value, _ := json.Marshal(result)
		arrivals = append(arrivals, store.Arrival{Values: map[string][]byte{errand.Result: value}})
	}
	switch {
	case errand.Echo == "" || r.text == "" || r.err != nil || errand.Echo == r.to.Session && r.outcome.Model != "":
	case sent:
		arrivals = append(arrivals, store.Arrival{Session: errand.Echo, Keep: keptNotes, Input: note(errand.Origin, "You sent this to the chat: "+r.text)})
	default: // with no chat, its people look at the session
		said := r.to
		said.Run, said.Command, said.Errand, said.DeliverTo, said.Message.Untrusted.Text = rand.Text(), doInject, nil, nil, r.text
		arrivals = append(arrivals, store.Arrival{Session: errand.Echo, Input: &said})
	}
	return arrivals
}

// arrived sets off what an arrival that the bot has made itself calls for.
func (s *Service) arrived(arrival store.Arrival) {
	if arrival.Input != nil && arrival.Keep == 0 {
		s.workers.Wake(arrival.Session)
	}
	for key := range arrival.Values {
		s.results.tell(Event{Text: key})
		s.replica.publish(news{Result: key})
	}
}

// Results implements [plugin.Errands].
func (s *Service) Results(heard func(key string)) (stop func()) {
	return s.results.add(func(e Event) { heard(e.Text) })
}

// Chat implements [plugin.Errands].
func (s *Service) Chat(ctx context.Context, session string, to plugin.Target) (channel.Address, error) {
	if to.Chat != "" {
		return s.Address(to.Address)
	}
	chats, err := s.ownerChats(ctx)
	if err != nil {
		return channel.Address{}, err
	}
	state, err := s.store.Session(ctx, session)
	if last := state.Chat; (s.channels.For(last) != nil || s.replica.onlyOthersHave(last)) && (to.Last || state.Direct) {
		chats = slices.Insert(chats, 0, last)
	}
	for _, chat := range chats {
		if strings.EqualFold(cmp.Or(to.Channel, chat.Channel), chat.Channel) {
			chat.Account = cmp.Or(to.Account, chat.Account)
			return chat, err
		}
	}
	return channel.Address{}, cmp.Or(err, badRequest("no chat is named, and no owner has one%s; name the channel and the chat, or set commands.ownerAllowFrom", choose(to.Channel == "", "", " on "+to.Channel)))
}

// isOwners reports whether a chat is an owner's direct one: by its id, or by being where they last wrote in a private session.
func (s *Service) isOwners(ctx context.Context, chat channel.Address, session string) bool {
	chats, _ := s.ownerChats(ctx)
	if slices.ContainsFunc(chats, func(own channel.Address) bool { return own.Channel == chat.Channel && own.Chat == chat.Chat }) {
		return true
	}
	state, err := s.store.Session(ctx, session)
	return err == nil && state.Direct && state.Chat == chat
}

// othersRead reports whether a session is that of a group or a guest, who could ask what an errand has left in it.
func (s *Service) othersRead(ctx context.Context, session string) bool {
	if !isAChats(session) {
		return false
	}
	state, err := s.store.Session(ctx, session)
	return err != nil || !state.Direct
}

// hasNothingToDo reports whether a check that was only for notes finds that another run has had them.
func (t *turn) hasNothingToDo(ctx context.Context) bool {
	errand := t.lead.Errand
	if errand == nil || !errand.Check || t.lead.Logged || t.lead.Message.Untrusted.Text != "" {
		return false
	}
	waiting, err := t.claim.Overheard(ctx)
	return err == nil && !slices.ContainsFunc(waiting, func(in store.Input) bool { return in.Message.Event == noted })
}

// errandReply leaves an errand silent where a person would be told that there is nothing to say.
func (t *turn) errandReply(r reply, said outbound.Reply) reply {
	if t.lead.Errand.Check && said.HeartbeatOK && len([]rune(said.Text)) <= plugin.MaxRemarkOnOK {
		r.text = ""
	}
	if t.lead.Errand.Check && r.text == "" && t.logged == 0 && len(t.step.Consumed) == 0 {
		t.step.Entries = nil
	}
	return r
}

// echoes reports whether text holds a long run of the instructions.
func echoes(text, instructions string) bool {
	const long, step = 120, 20
	text, instructions = strings.Join(strings.Fields(text), " "), strings.Join(strings.Fields(instructions), " ")
	for at := 0; at+long <= len(instructions); at += step {
		if strings.Contains(text, instructions[at:at+long]) {
			return true
		}
	}
	return false
}
