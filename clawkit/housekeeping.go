package clawkit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

// keepHouse removes what has expired, until the service stops.
func (s *Service) keepHouse() {
	const keepArrivals = 7 * 24 * time.Hour // no app offers a message again after a week
	for pause := time.Minute; backoff.Sleep(s.ctx, pause); pause = 6 * time.Hour {
		err := s.replica.exclusively("housekeeping", func() error {
			return errors.Join(s.store.Prune(s.ctx, time.Now().Add(-keepArrivals)), s.retire(s.ctx))
		})
		for _, agent := range s.setup().agents {
			err = errors.Join(err, s.filesOf(agent).Prune(time.Now()))
		}
		if err != nil && s.ctx.Err() == nil {
			s.log.Warn("what has expired could not all be removed", "error", err)
		}
	}
}

func (s *Service) retire(ctx context.Context) error {
	setup := s.setup()
	rule := setup.retention
	rule.Errands = cmp.Or(rule.Errands, 24*time.Hour)
	all, err := s.store.List(ctx)
	slices.SortFunc(all, func(a, b store.Session) int { return b.Updated.Compare(a.Updated) })
	for i, state := range all {
		agent, rest, _ := sessionkey.Parse(state.Key)
		old := rule.After > 0 && time.Since(state.Updated) > rule.After || rule.Most > 0 && i >= rule.Most
		if kind, _, _ := strings.Cut(rest, ":"); slices.Contains([]string{"cron", "hook", "boot"}, kind) && strings.Contains(rest, plugin.RunMark) {
			old = rule.Errands > 0 && time.Since(state.Updated) > rule.Errands
		}
		if old && state.End > 0 && state.Key != setup.router.Sessions.Main(agent) && setup.agents[agent] != nil && !s.Busy(state.Key) {
			_, failed := s.order(ctx, state.Key, doErase, "erase")
			err = errors.Join(err, failed)
		}
	}
	return err
}
