package clawkit

import (
	"context"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/conduct"
	"github.com/clawkit-go/openclaw/clawkit/route"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

func (s *setup) manner(at channel.Address) *conduct.Manner {
	for _, account := range [...]string{at.Account, route.Any} {
		if manner := s.manners[route.Account{Channel: at.Channel, ID: account}]; manner != nil {
			return manner
		}
	}
	return &s.usual
}

// isMuted is mutes for a caller who has not read the session's settings.
func (s *Service) isMuted(ctx context.Context, in store.Input) (bool, error) {
	settings, err := s.settingsOf(ctx, in)
	return mutes(s.setup().manner(in.Message.From), in, settings), err
}

func mutes(m *conduct.Manner, in store.Input, settings store.Settings) bool {
	if isOwnChannel(in.Message.From.Channel) || settings.Send == "on" {
		return false
	}
	return settings.Send == "off" || m.Mute != nil && m.Mute(in.Session, in.Message.Type)
}
