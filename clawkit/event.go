package clawkit

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clawkit-go/openclaw/clawkit/agentloop"
	"github.com/clawkit-go/openclaw/clawkit/approval"
	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/outbound"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/trace"
)

// EventKind tells the events of a service apart.
type EventKind int

// The kinds of [Event].
const (
	RunStarted    EventKind = iota + 1
	TextAdded               // more of the answer, already filtered
	TextWithdrawn           // the text since the last tool is void: that attempt failed, and another follows
	ToolStarted
	ToolEnded
	Compacted   // the older part of the history has been summarised
	ModelFailed // a call failed; it is tried again, or another model is, or the run ends
	// RunEnded also comes for a command or a stopped message that never started.
	// A run that is being stopped may have a few events after it.
	RunEnded

	ApprovalOpened // a tool waits for the owner; see [Service.Approvals]
	ApprovalClosed

	MessageLogged  // a message has been committed to a session
	SessionChanged // a session was reset, compacted, configured or deleted
	AccountChanged // an account started, stopped, or lost or regained its connection
)

// Event is something that happened in a service.
type Event struct {
	Kind    EventKind
	Session string
	// Run and Agent are set for the events of a run.
	Run, Agent string
	// Aside is set at the start of a run that goes on beside the session's own, and is not logged.
	Aside bool
	// Remote is whether it happened on another replica. Its Err then has the text
	// of the original, and of its chain this package's errors, [*llm.Error] and a cap's.
	Remote bool

	// Text is the new part for TextAdded, what is left for TextWithdrawn, and for
	// RunEnded all that was said. A blank line parts words before and after a tool.
	Text string
	// Files, each with a Path, and Buttons come with the text of RunEnded.
	Files   []channel.File
	Buttons []channel.Button
	Err     error        // why a run ended without an answer, or for ModelFailed an [*llm.Error]
	Call    llm.ToolCall // for ToolStarted
	// Entry holds the result for ToolEnded. For MessageLogged it is as [Service.History] returns it.
	Entry    store.Entry
	Approval approval.Request
	// Outcome is set for RunEnded.
	Outcome
}

// Outcome sums up the model calls of a run.
type Outcome struct {
	Model string // the last one called
	Usage llm.Usage
	Stop  llm.StopReason
}

// Watch has watch see every event, until stop is called. Each run waits for it
// and runs call it concurrently, so it must be quick and must not wait for the service.
func (s *Service) Watch(watch func(Event)) (stop func()) { return s.watchers.add(watch) }

// watchers is copied on each change, so that an event takes no lock.
type watchers struct {
	mu  sync.Mutex
	all atomic.Value // []*func(Event)
}

func (w *watchers) list() []*func(Event) {
	all, _ := w.all.Load().([]*func(Event))
	return all
}

func (w *watchers) edit(change func([]*func(Event)) []*func(Event)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.all.Store(change(slices.Clone(w.list())))
}

func (w *watchers) add(watch func(Event)) (stop func()) {
	w.edit(func(all []*func(Event)) []*func(Event) { return append(all, &watch) })
	return func() {
		w.edit(func(all []*func(Event)) []*func(Event) {
			return slices.DeleteFunc(all, func(other *func(Event)) bool { return other == &watch })
		})
	}
}

func (w *watchers) tell(event Event) {
	for _, watch := range w.list() {
		(*watch)(event)
	}
}

// emit publishes an event of the run that answers an input.
func (s *Service) emit(of store.Input, event Event) {
	if of.Run == "" {
		return
	}
	event.Run, event.Session, event.Agent = of.Run, of.Session, of.Agent
	s.watchers.tell(event)
	s.askerOf(of).hear(event)
}

// announce publishes what a commit has done to the log.
func (s *session) announce(change store.Change) {
	if len(s.watchers.list()) == 0 {
		return
	}
	changed := change.Erase
	for i, entry := range change.Entries {
		entry.Number = s.claim.Session().End - int64(len(change.Entries)-i)
		if entry, ok := readable(entry); ok {
			s.watchers.tell(Event{Kind: MessageLogged, Session: s.key, Entry: entry})
		}
		changed = changed || entry.Reset || entry.Checkpoint != nil
	}
	if changed {
		s.watchers.tell(Event{Kind: SessionChanged, Session: s.key})
	}
}

// relay publishes a step of the loop.
func (t *turn) relay(step agentloop.Event) {
	var text string
	switch m := step.Message; {
	case step.Kind == agentloop.Text:
		text = t.filter.Write(step.Text)
	case step.Kind == agentloop.Restart:
		t.filter, t.writing = outbound.Stream{}, false
		t.emit(t.lead, Event{Kind: TextWithdrawn, Text: t.said})
	case step.Kind == agentloop.ToolStarted:
		t.emit(t.lead, Event{Kind: ToolStarted, Call: step.Call})
	case m.Role == llm.Assistant && m.Stop != llm.StopAborted:
		text, t.filter = t.filter.Flush(), outbound.Stream{}
	case m.Role == llm.Tool:
		t.tell(t.lead.Message, trace.Tool, m.ToolName+": "+choose(m.IsError, m.Text, "done"))
		t.emit(t.lead, Event{Kind: ToolEnded, Entry: store.Entry{Message: m}})
	}
	if t.show(step, text); text != "" && !t.hidden {
		t.emit(t.lead, Event{Kind: TextAdded, Text: choose(t.writing || t.said == "", "", "\n\n") + text})
		t.writing = true
	}
	t.writing = t.writing && step.Kind != agentloop.Added
}

// Why returns what happened to the most recent messages since the start, as [trace.Book.Find] picks them.
func (s *Service) Why(query string, limit int) []trace.Message { return s.stories.Find(query, limit) }

func (s *Service) tell(about channel.Inbound, stage trace.Stage, detail string) {
	s.stories.Note(about.From, about.ID, stage, detail)
}
