package clawkit

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/approval"
	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/delivery"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/tool"
	"github.com/clawkit-go/openclaw/clawkit/usage"
)

const newsTopic = "bot"

// news is one thing that a replica tells the others.
type news struct {
	Event *wireEvent `json:",omitempty"`
	// Work is a queue, and Letters a chat, that the sender cannot see to now.
	Work    string          `json:",omitempty"`
	Letters channel.Address `json:",omitzero"`

	// These are for whoever runs Queue: inputs that were stopped, and one of that ID that may end the run.
	Queue   string       `json:",omitempty"`
	Stopped []int64      `json:",omitempty"`
	ID      int64        `json:",omitempty"`
	Arrived *store.Input `json:",omitempty"`

	Result    string             `json:",omitempty"` // the key of an errand's
	Sent      *sentLetter        `json:",omitempty"`
	Accounts  []heldAccount      `json:",omitempty"`
	Has       []channel.Address  `json:",omitempty"` // the sender's accounts, held or not
	Approvals []approval.Request `json:",omitempty"` // that wait on the sender
	Decided   *approval.Request  `json:",omitempty"`
}

// sentLetter is the outcome of a piece of what [Service.Send] waits for.
type sentLetter struct {
	Answers, MessageID string
	Err                string `json:",omitempty"`
}

func (r *replica) publish(n news) {
	if r == nil {
		return
	}
	body, err := json.Marshal(n)
	if err != nil {
		r.log.Error("the other replicas cannot be told of something", "error", err)
		return
	}
	r.shared.Publish(newsTopic, body)
}

func (r *replica) hear(body []byte) {
	var n news
	if body == nil || json.Unmarshal(body, &n) != nil {
		r.sweepNow()
		return
	}
	switch {
	case n.Event != nil:
		r.hearEvent(n.Event.unpack())
	case n.Work != "":
		r.takeUp(n.Work)
	case n.Letters.Channel != "":
		r.courier.WakeChats(n.Letters)
	case n.Stopped != nil:
		for _, id := range n.Stopped {
			r.workers.State(n.Queue).stop([]store.Input{{ID: id}})
		}
	case n.Arrived != nil:
		if n.Arrived.ID, n.Arrived.Session = n.ID, n.Queue; n.Arrived.Command == doReset {
			r.hurry(*n.Arrived)
		} else {
			r.workers.State(n.Queue).arrived(*n.Arrived)
		}
	case n.Result != "":
		r.results.tell(Event{Text: n.Result})
	case n.Sent != nil:
		attempt := delivery.Attempt{MessageID: n.Sent.MessageID}
		if attempt.Letter.Answers = n.Sent.Answers; n.Sent.Err != "" {
			attempt.Err = errors.New(n.Sent.Err)
		}
		r.tellSender(attempt)
	case n.Decided != nil:
		if ticket, err := r.approvals.Find(n.Decided.ID); err == nil && !ticket.Request().Remote {
			_ = r.approvals.Resolve(n.Decided.ID, n.Decided.Decision, n.Decided.By) // the sender sees how it closes
		}
	}
	for _, account := range n.Has {
		r.othersHave.Store(account, time.Now())
	}
	for _, account := range n.Accounts {
		r.mirrorAccount(account)
	}
	for _, request := range n.Approvals {
		r.approvals.Mirror(request, hearsayLife)
	}
}

func (r *replica) publishHoldings() {
	accounts, has := r.heldAccounts(), r.ownAddresses()
	r.approvals.Own(func(open []approval.Request) {
		if len(has)+len(open) > 0 {
			r.publish(news{Accounts: accounts, Has: has, Approvals: open})
		}
	})
}

func (r *replica) forwardDecision(id string, decision tool.Decision, by string) {
	r.publish(news{Decided: &approval.Request{ID: id, Decision: decision, By: by}})
}

func (r *replica) publishStop(queue string, stopped []store.Input) {
	if r == nil || len(stopped) == 0 {
		return
	}
	n := news{Queue: queue}
	for _, input := range stopped {
		n.Stopped = append(n.Stopped, input.ID)
	}
	r.publish(n)
}

// publishArrival tells who has written, and leaves out what.
func (r *replica) publishArrival(input store.Input) {
	if r != nil {
		input.Message.Untrusted, input.Message.Files, input.Images, input.Prelude, input.Instructions = channel.Untrusted{}, nil, nil, nil, ""
		r.publish(news{Queue: input.Session, ID: input.ID, Arrived: new(input)})
	}
}

func (r *replica) publishEvent(e Event) {
	if !e.Remote && e.Kind != AccountChanged {
		r.publish(news{Event: pack(e)})
	}
}

func (r *replica) hearEvent(e Event) {
	switch e.Kind {
	case ApprovalOpened:
		r.approvals.Mirror(e.Approval, hearsayLife)
	case ApprovalClosed:
		r.approvals.Mirror(e.Approval, 0)
	default:
		r.tellRemote(e)
	}
}

func (s *Service) tellRemote(e Event) {
	s.watchers.tell(e)
	if waiting, ok := s.askers.Load(e.Run); ok && e.Kind != ApprovalClosed && waiting.(*asker).session == e.Session {
		waiting.(*asker).relay(e)
	}
}

// wireEvent is an event as JSON. Its own fields stand in for those that are large when empty, or that JSON loses.
type wireEvent struct {
	Event
	Call     llm.ToolCall     `json:",omitzero"`
	Entry    store.Entry      `json:",omitzero"`
	Approval approval.Request `json:",omitzero"`
	Number   int64            `json:",omitempty"`
	Named    []string         `json:",omitempty"` // the entry's Files
	Err      *wireError       `json:",omitempty"`
}

func pack(e Event) *wireEvent {
	w := &wireEvent{Event: e, Call: e.Call, Entry: e.Entry, Approval: e.Approval, Number: e.Entry.Number, Named: e.Entry.Files}
	if e.Err != nil {
		w.Err = &wireError{Text: e.Err.Error()}
		w.Err.Model, _ = errors.AsType[*llm.Error](e.Err)
		w.Err.Cap, _ = errors.AsType[*usage.CapError](e.Err)
		for _, known := range knownErrors() {
			if errors.Is(e.Err, known) {
				w.Err.Causes = append(w.Err.Causes, known.Error())
			}
		}
	}
	return w
}

func (w *wireEvent) unpack() Event {
	e := w.Event
	e.Remote, e.Call, e.Entry, e.Approval = true, w.Call, w.Entry, w.Approval
	if e.Entry.Number, e.Entry.Files = w.Number, w.Named; w.Err != nil {
		e.Err = w.Err
	}
	return e
}

// wireError is an error of another replica, with the parts of its chain that a caller may ask for.
type wireError struct {
	Text   string
	Causes []string        `json:",omitempty"`
	Model  *llm.Error      `json:",omitempty"`
	Cap    *usage.CapError `json:",omitempty"`
}

func knownErrors() []error {
	return []error{ErrStopped, ErrTimeout, ErrDropped, ErrEmpty, ErrTooLong, ErrBadRequest, ErrUnknownModel, ErrNoPrice, context.Canceled, context.DeadlineExceeded}
}

func (e *wireError) Error() string { return e.Text }

func (e *wireError) Unwrap() (chain []error) {
	for _, cause := range e.Causes {
		for _, known := range knownErrors() {
			if cause == known.Error() {
				chain = append(chain, known)
			}
		}
	}
	if e.Model != nil {
		chain = append(chain, e.Model)
	}
	if e.Cap != nil {
		chain = append(chain, e.Cap)
	}
	return chain
}
