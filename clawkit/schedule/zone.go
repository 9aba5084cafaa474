package schedule

import (
	"cmp"
	"context"
	"time"
)

func (s *Scheduler) zone() *time.Location { return cmp.Or(s.Settings.Location, time.Local) }

// zoneMark has the offsets of both seasons, as the machine's zone is named "Local" wherever that is.
func (s *Scheduler) zoneMark() string {
	offset := func(month time.Month) string { return time.Date(2026, month, 1, 0, 0, 0, 0, s.zone()).Format("-0700") }
	return s.zone().String() + offset(time.January) + offset(time.July)
}

// followZone moves the coming runs of cron expressions that name no zone, if the scheduler's has changed.
func (s *Scheduler) followZone(ctx context.Context) error {
	var moved []*entry
	mark, now := s.zoneMark(), time.Now()
	for _, old := range s.jobs {
		if old.Zone == mark || old.Schedule.Kind != "cron" || old.Schedule.TZ != "" {
			continue
		}
		e := new(*old)
		if e.Zone = mark; e.State.NextRunAtMs > now.UnixMilli() {
			e.State.NextRunAtMs = s.nextAfter(e, now)
		}
		moved = append(moved, e)
	}
	if len(moved) > 0 {
		if err := s.commit(ctx, nil, moved...); err != nil {
			return err
		}
	}
	for _, e := range moved {
		s.keep(e)
	}
	s.inZone = true
	return nil
}
