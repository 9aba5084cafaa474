package schedule

import (
	"cmp"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
)

// Adopt returns the values of a store that give a job from elsewhere to the next [Scheduler] on it, under its own id.
// Unless its state names the next run, that is the first from now. Zone is the scheduler's.
func Adopt(job Job, rights plugin.Rights, zone *time.Location) (map[string][]byte, error) {
	zone = cmp.Or(zone, time.Local)
	if err := complete(&job.CronSpec, zone); err != nil {
		return nil, err
	}
	if next := Next(job.Schedule, time.Now(), zone); *job.Enabled && !next.IsZero() {
		job.State.NextRunAtMs = cmp.Or(job.State.NextRunAtMs, next.UnixMilli())
	}
	return (&entry{Job: job, Rights: rights}).values(), nil
}
