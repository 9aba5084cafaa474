package clawkit

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/delivery"
	"github.com/clawkit-go/openclaw/clawkit/hook"
	"github.com/clawkit-go/openclaw/clawkit/outbound"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/trace"
)

// sendMark begins the Answers of a letter whose sender waits to hear of it.
const sendMark = "send-"

// File returns a copy, ready to send, of an https URL or a path that the default agent may read for its owner.
func (s *Service) File(ctx context.Context, ref string) (channel.File, error) {
	in, err := s.input(ctx, Question{Owner: true, Text: ref}, askChannel)
	agent := s.setup().agents[in.Agent]
	if err != nil || agent == nil {
		return channel.File{}, err
	}
	file, err := s.filesOf(agent).Resolve(ctx, ref, s.caller(agent, agent.Model, in), 0)
	if err != nil {
		return file, badRequest("%w", err)
	}
	return file, nil
}

// Send posts a message whose Text is Markdown, and any files, filtered and split like an answer,
// and returns the app's id of its first piece. Channel and Account may be empty
// where only one fits. If ctx ends first, the message stays in the outbox and is still sent.
func (s *Service) Send(ctx context.Context, msg channel.Outbound, files ...channel.File) (id string, err error) {
	if msg.To, err = s.Address(msg.To); err != nil {
		return "", err
	}
	if len(msg.Text) > MaxMessage {
		return "", badRequest("%w", ErrTooLong)
	}
	if msg.File != nil {
		files, msg.File = append([]channel.File{*msg.File}, files...), nil
	}
	r := reply{to: store.Input{DeliverTo: &msg.To}, text: outbound.Filter(msg.Text).Text, files: files}
	vetted := s.vetted(r)
	if vetted.text == "" && r.text != "" || len(vetted.files) < len(r.files) {
		return "", badRequest("a plugin has blocked the message")
	}
	msg.Text, msg.Answers = vetted.text, sendMark+rand.Text()
	letters := s.channels.Letters(msg, files...)
	if len(letters) == 0 {
		return "", badRequest("the message is empty")
	}
	outcomes := make(chan delivery.Attempt, len(letters))
	s.senders.Store(msg.Answers, outcomes)
	defer s.senders.Delete(msg.Answers)
	if _, err := s.store.Accept(ctx, store.Arrival{Letters: letters}); err != nil {
		return "", err
	}
	s.post(letters)
	for range letters {
		select {
		case outcome := <-outcomes:
			id, err = cmp.Or(id, outcome.MessageID), cmp.Or(err, outcome.Err)
		case <-ctx.Done():
			return id, fmt.Errorf("the message is not sent yet, and will be tried until it is: %w", ctx.Err())
		case <-s.ctx.Done():
			return id, ErrClosed
		}
	}
	return id, err
}

// Address completes a chat's address with the running account that fits it.
func (s *Service) Address(to channel.Address) (channel.Address, error) {
	var running []string
	var fits []channel.Address
	for _, at := range s.addresses() {
		running = append(running, at.String())
		if strings.EqualFold(cmp.Or(to.Channel, at.Channel), at.Channel) && cmp.Or(to.Account, at.Account) == at.Account {
			fits = append(fits, at)
		}
	}
	if len(fits) > 1 && to.Channel != "" {
		fits = slices.DeleteFunc(fits, func(at channel.Address) bool { return at.Account != channel.DefaultAccount })
	}
	switch {
	case len(fits) != 1:
		return to, badRequest("name one of the running accounts: %s", cmp.Or(strings.Join(running, ", "), "there is none"))
	case to.Chat == "":
		return to, badRequest("name the chat to send to")
	}
	to.Channel, to.Account, to.Chat = fits[0].Channel, fits[0].Account, strings.TrimPrefix(to.Chat, fits[0].Channel+":")
	return to, nil
}

func (s *Service) attempted(attempt delivery.Attempt) {
	detail := "sent"
	if attempt.Err != nil {
		detail = choose(attempt.Final, "given up, and kept as a dead letter: ", "not sent yet: ") + attempt.Err.Error()
	}
	if letter := attempt.Letter; attempt.Final && (letter.Text != "" || letter.File != nil) {
		hook.MessageSent.Notify(context.Background(), s.setup().hooks, hook.Sent{To: letter.To, Text: cmp.Or(letter.Fallback, letter.Text), ID: attempt.MessageID, Error: choose(attempt.Err == nil, "", detail)})
	}
	s.stories.Note(attempt.Letter.To, attempt.Letter.Answers, trace.Delivery, detail)
	if attempt.Final && strings.HasPrefix(attempt.Letter.Answers, sendMark) && !s.tellSender(attempt) {
		s.replica.publish(news{Sent: &sentLetter{attempt.Letter.Answers, attempt.MessageID, errorText(attempt.Err)}})
	}
}

// tellSender reports whether a call of Send waits here for a letter.
func (s *Service) tellSender(attempt delivery.Attempt) bool {
	outcomes, waiting := s.senders.Load(attempt.Letter.Answers)
	if waiting {
		select {
		case outcomes.(chan delivery.Attempt) <- attempt:
		default: // a piece that was given up and then retried
		}
	}
	return waiting
}

// Retry puts dead letters back in the outbox.
func (s *Service) Retry(ctx context.Context, letters ...store.Letter) error {
	defer s.post(letters)
	for _, letter := range letters {
		if err := s.store.Revive(ctx, letter.ID); err != nil {
			return err
		}
	}
	return nil
}
