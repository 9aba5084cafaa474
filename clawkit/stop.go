package clawkit

import (
	"context"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

// stop runs /stop.
func (o *order) stop(ctx context.Context) error {
	by := o.input
	running := o.running(ctx, by.Session)
	text := "Stopped."
	if running.ID != 0 && isRun(running) && !mayStop(by, running) {
		text = "The current run is not yours to stop. Any messages of yours that were waiting are dropped."
	}
	o.arrival.Cancel = func(other store.Input) bool {
		return mayStop(by, other) && (other.Errand == nil || other.ID == running.ID)
	}
	o.cancelInputs(o.arrival, reply{to: by, text: text}, nil)
	o.cancelAside(o.arrival, nil)
	return o.cancelChildren(ctx, o.arrival)
}

// isStopWord reports whether a whole message asks to stop. It counts only while there is something to stop.
func isStopWord(text string) bool {
	const words = "stop|abort|esc|halt|interrupt|please stop|stop please|stop it|stopp|anhalten|arrête|arrete|detente|pare|стоп|остановись|停止|停下|やめて|止めて|रुको|توقف"
	return len(text) < 32 && slices.Contains(strings.Split(words, "|"), strings.ToLower(strings.Trim(text, " \n.!！。")))
}

// mayStop reports whether a command ends another input: its sender's own, and
// for the owner any in the same chat. Nobody loses a message unseen that way.
func mayStop(by, other store.Input) bool {
	sameChat := by.Message.From == other.Message.From
	return isRun(other) && (by.Owner && (other.Owner || sameChat) || sameChat && by.Message.Sender == other.Message.Sender)
}

// isRun reports whether an input may take a while. The others are done at once, and are never stopped.
func isRun(input store.Input) bool {
	return input.Command == "" || input.Command == doCompact || input.Command == doTool || input.Command == doAside
}

// cancelInputs takes inputs out of the queue in the commit that records the order, so that no crash brings a run back.
func (in *intake) cancelInputs(arrival store.Arrival, confirmation reply, each func(store.Input)) {
	arrival.Letters = in.letters(confirmation)
	in.add(arrival, func(receipt store.Receipt) {
		in.workers.State(arrival.Session).stop(receipt.Cancelled)
		in.replica.publishStop(arrival.Session, receipt.Cancelled)
		for _, input := range receipt.Cancelled {
			input.Session = strings.TrimPrefix(input.Session, asidePrefix)
			if ends := errandEnd(failure(input, ErrStopped), false); len(ends) > 0 {
				if _, err := in.store.Accept(in.ctx, ends...); err == nil { // or else whoever waits for it gives up in time
					in.arrived(ends[0])
				}
			}
			if in.dispatch(failure(input, ErrStopped), nil); each != nil {
				each(input)
			}
		}
		in.dispatch(confirmation, arrival.Letters)
	})
}

// cancelAside stops the side questions that an arrival would stop in the session's own queue.
func (in *intake) cancelAside(stop store.Arrival, each func(store.Input)) {
	in.cancelInputs(store.Arrival{Key: choose(stop.Key == "", "", stop.Key+"\naside"), Session: asidePrefix + stop.Session, Cancel: stop.Cancel}, reply{}, each)
}

// cancelChildren stops the sub-agents of the inputs that an arrival stops.
func (in *intake) cancelChildren(ctx context.Context, stop store.Arrival) error {
	children, err := in.busyChildren(ctx, stop.Session)
	for _, child := range children {
		arrival := store.Arrival{Session: child, Cancel: func(input store.Input) bool {
			for input.Parent != nil && input.ParentSession != stop.Session {
				input = *input.Parent
			}
			if input.Parent == nil { // work that sessions_send gave it
				return input.For != "" && stop.Cancel(input)
			}
			return stop.Cancel(*input.Parent)
		}}
		if stop.Key != "" {
			arrival.Key = stop.Key + "\n" + child
		}
		in.cancelInputs(arrival, reply{}, nil)
	}
	return err
}
