package clawkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/delivery"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/outbound"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/trace"
)

// ErrEmpty reports a model that answered with nothing.
var ErrEmpty = errors.New("clawkit: the model's answer was empty")

// reply is how an input ends. The zero reply is for a step that ends none.
type reply struct {
	to       store.Input
	text     string // Markdown; empty says nothing
	quote    string
	quoteAll bool
	buttons  []channel.Button
	files    []channel.File
	// In a chat, opening goes before text, and both take the place of the drafts.
	opening         string
	draft, progress *delivery.Draft
	// before is what the run had already said, and is not sent again.
	before  string
	outcome Outcome
	touched bool  // the run has called a tool
	err     error // what text is about, if it reports a failure
}

func (s *Service) letters(r reply) (letters []store.Letter) {
	msg := channel.Outbound{To: r.to.Message.From, Text: r.opening + r.text, Answers: r.to.Message.ID, Quote: r.quote, Buttons: r.buttons}
	if r.to.DeliverTo != nil && r.err == nil {
		msg.To, msg.Quote = *r.to.DeliverTo, ""
	}
	switch {
	case msg.To.Channel == "" || isOwnChannel(msg.To.Channel):
		return nil
	case r.draft == nil:
		letters = s.channels.Letters(msg, r.files...)
	case r.err != nil:
		letters = r.draft.CutShort(msg)
	default:
		letters = r.draft.Letters(msg, r.files...)
	}
	if r.text != "" && !slices.ContainsFunc(letters, func(l store.Letter) bool { return l.Text != "" || l.File != nil }) {
		msg.Text = explain(ErrEmpty) // it was all markup
		letters = append(letters, s.channels.Letters(msg)...)
	}
	for i := range letters {
		letters[i].Quote = choose(r.quoteAll, msg.Quote, letters[i].Quote)
	}
	if r.progress != nil {
		letters = append(letters, r.progress.Letters(channel.Outbound{To: msg.To})...)
	}
	return letters
}

// dispatch sets a reply on its way once its letters are committed.
func (s *Service) dispatch(r reply, letters []store.Letter) {
	if r.to.Run != "" {
		s.tell(r.to.Message, trace.Answer, r.describe(len(letters)))
	}
	s.post(letters)
	s.emit(r.to, Event{Kind: RunEnded, Text: paragraphs(r.before, r.text), Files: r.files, Buttons: r.buttons, Err: r.err, Outcome: r.outcome})
}

func (r reply) describe(pieces int) string {
	switch {
	case r.err != nil:
		return "failed: " + r.err.Error()
	case r.text == "" && len(r.files) == 0:
		return "the model had nothing, or nothing more, to say"
	case pieces > 1:
		return fmt.Sprintf("stored, in %d pieces", pieces)
	default:
		return "stored"
	}
}

// answerReply filters the model's answer. Only a group is ever left without one.
func (t *turn) answerReply(ctx context.Context, answer llm.Message) reply {
	to := t.lead
	to.Message = t.inputs[len(t.inputs)-1].Message
	said := outbound.Filter(answer.Text)
	r := reply{to: to, text: said.Text, quote: said.ReplyTo}
	t.attach(ctx, &r, said, t.asker)
	t.outcome.Stop = answer.Stop
	if said.ReplyToCurrent {
		r.quote = cmp.Or(r.quote, to.Message.ID)
	}
	switch {
	case t.lead.Errand != nil:
		return t.errandReply(r, said)
	case r.text == "" && (t.said != "" || len(r.files) > 0 || len(said.Media) > 0) && answer.Stop == "": // all has been said
	case said.Silent && r.text == "":
		r.text = choose(to.Message.IsDirect(), "I have nothing to add.", "")
	case answer.Stop == llm.StopLength:
		r.text = paragraphs(r.text, "(The answer was cut off at the model's output limit.)")
	case answer.Stop == llm.StopRefusal && r.text == "":
		r.text = "The model declined to answer this."
	case r.text == "":
		return failure(to, ErrEmpty)
	}
	return r
}

func paragraphs(first, second string) string {
	return first + choose(first == "" || second == "", "", "\n\n") + second
}
