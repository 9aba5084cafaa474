package clawkit

import (
	"cmp"

	"github.com/clawkit-go/openclaw/clawkit/store"
)

// acknowledge marks a stored message, or takes the mark back once it is answered. Nothing waits for it.
func (s *Service) acknowledge(in store.Input, answered bool) {
	msg, setup := in.Message, s.setup()
	manner, agent := setup.manner(msg.From), setup.agents[in.Agent]
	if agent == nil || !manner.Ack.Scope.Covers(msg) || answered && !manner.Ack.Remove || isOwnChannel(msg.From.Channel) {
		return
	}
	turn := s.reacting.Reserve(arrivalKey(msg))
	go func() {
		defer turn.Release()
		if muted, err := s.isMuted(s.ctx, in); err == nil && !muted && turn.Wait(s.ctx) == nil {
			s.channels.React(s.ctx, msg.From, msg.ID, cmp.Or(manner.Ack.Emoji, agent.Emoji, "👀"), answered)
		}
	}()
}
