package schedule

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
)

// keepHistory is how long the runs of a job that is gone can still be looked up.
const keepHistory = 7 * 24 * time.Hour

// Add stores a job that runs with the owner's rights.
func (s *Scheduler) Add(ctx context.Context, spec Spec) (Job, error) {
	return s.add(ctx, spec, plugin.Rights{Owner: true})
}

func (s *Scheduler) add(ctx context.Context, spec Spec, rights plugin.Rights) (Job, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return Job{}, err
	}
	defer unlock()
	if len(s.jobs) >= MaxJobs {
		return Job{}, invalid("there are %d jobs, which is the limit; remove some", MaxJobs)
	}
	e := &entry{Job: Job{ID: strings.ToLower(rand.Text()[:12]), CreatedAtMs: time.Now().UnixMilli()}, Rights: rights}
	return s.save(ctx, e, spec, "added")
}

// Update changes a job, named as for [Scheduler.Job], by a JSON merge patch of its [Spec].
// A schedule or payload of another kind replaces the old one.
func (s *Scheduler) Update(ctx context.Context, name string, patch json.RawMessage) (Job, error) {
	return s.update(ctx, name, func(e *entry) (Spec, error) { return patched(e.CronSpec, patch) })
}

func (s *Scheduler) update(ctx context.Context, name string, change func(*entry) (Spec, error)) (job Job, err error) {
	err = s.with(ctx, name, func(e *entry) error {
		next := *e
		spec, err := change(&next)
		if err == nil {
			job, err = s.save(ctx, &next, spec, "updated")
		}
		return err
	})
	return job, err
}

// with calls use on a job, under the lock, and again if another replica has changed the job meanwhile.
func (s *Scheduler) with(ctx context.Context, name string, use func(*entry) error) error {
	return again(func() error {
		e, unlock, err := s.find(ctx, name)
		if err != nil {
			return err
		}
		defer unlock()
		return use(e)
	})
}

func (s *Scheduler) save(ctx context.Context, e *entry, spec Spec, action string) (Job, error) {
	if err := complete(&spec, s.zone()); err != nil {
		return Job{}, err
	}
	now := time.Now()
	anew := spec.Schedule != e.Schedule || e.Enabled == nil || !*e.Enabled
	e.CronSpec, e.UpdatedAtMs, e.Zone = spec, now.UnixMilli(), s.zoneMark()
	switch {
	case !*spec.Enabled:
		e.State.NextRunAtMs = 0
	case anew && spec.Schedule.Kind == "at":
		at := Next(spec.Schedule, now.Add(-pastGrace), s.zone())
		if at.IsZero() {
			return Job{}, invalid("%s has passed; it is now %s", spec.Schedule.At, now.In(s.zone()).Format(time.RFC3339))
		}
		e.State.NextRunAtMs, e.State.ConsecutiveErrors = at.UnixMilli(), 0
	case anew:
		e.State.NextRunAtMs, e.State.ConsecutiveErrors = s.nextAfter(e, now), 0
	}
	// What could only fail at its time is refused now.
	errand, err := s.errand(ctx, e, "check")
	if err != nil && *spec.Enabled {
		return Job{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if err == nil {
		_, e.AgentID, _ = s.Bot.SessionKey("", errand.Session)
	}
	if err := s.commit(ctx, nil, e); err != nil {
		return Job{}, err
	}
	s.keep(e)
	s.rouse()
	s.tell(Event{Action: action}, e)
	return s.forecast(e), nil
}

func (s *Scheduler) nextAfter(e *entry, after time.Time) int64 {
	if next := Next(e.Schedule, after, s.zone()); !next.IsZero() && *e.Enabled {
		return next.UnixMilli()
	}
	return 0
}

func patched(spec Spec, patch json.RawMessage) (next Spec, err error) {
	var whole, changes map[string]any
	text, _ := json.Marshal(spec)
	_ = json.Unmarshal(text, &whole) // it was just written
	if err := json.Unmarshal(patch, &changes); err != nil {
		return next, invalid("the patch is no JSON object")
	}
	for key, change := range changes {
		old, _ := whole[key].(map[string]any)
		if part, ok := change.(map[string]any); ok && old != nil && cmp.Or(part["kind"], old["kind"]) == old["kind"] {
			for field := range strings.FieldsSeq(outdated(old, part)) {
				delete(old, field)
			}
			maps.Copy(old, part)
			change = old
		} else if key == "payload" && changes["sessionTarget"] == nil {
			delete(whole, "sessionTarget") // the default for the new kind
		}
		whole[key] = change
	}
	text, _ = json.Marshal(whole)
	if err := json.Unmarshal(text, &next); err != nil {
		return next, invalid("%v", err)
	}
	return next, nil
}

// outdated names the fields of a schedule, payload or delivery that lose their meaning with a change to it.
func outdated(old, change map[string]any) string {
	differs := func(field string) bool { return change[field] != nil && change[field] != old[field] }
	switch {
	case change["everyMs"] != nil:
		return "anchorMs" // a new interval counts from now
	case differs("text") || differs("message") || differs("command") || change["argv"] != nil:
		return "text message command argv"
	case differs("mode") && (old["mode"] == "webhook" || change["mode"] == "webhook"), differs("channel") && old["channel"] != nil:
		return "channel accountId to threadId"
	case differs("to"):
		return "threadId"
	}
	return ""
}

// find holds the lock unless it fails.
func (s *Scheduler) find(ctx context.Context, name string) (found *entry, unlock func(), err error) {
	if unlock, err = s.lock(ctx); err != nil {
		return nil, nil, err
	}
	if err = s.refresh(ctx, name); err != nil { // it may have been made a moment ago
		unlock()
		return nil, nil, err
	}
	if found = s.jobs[name]; found != nil {
		return found, unlock, nil
	}
	err = fmt.Errorf("%w as %.80q", ErrNotFound, name)
	for _, e := range s.jobs {
		if !strings.EqualFold(e.Name, name) {
			continue
		}
		if found != nil {
			found, err = nil, invalid("several jobs are named %q; give the id", name)
			break
		}
		found = e
	}
	if found == nil {
		unlock()
		return nil, nil, err
	}
	return found, unlock, nil
}

// Job returns a job by its id, or by its name if no other has that.
func (s *Scheduler) Job(ctx context.Context, name string) (Job, error) {
	e, unlock, err := s.find(ctx, name)
	if err != nil {
		return Job{}, err
	}
	defer unlock()
	return s.forecast(e), nil
}

func (s *Scheduler) forecast(e *entry) Job {
	job := e.Job
	for at := job.State.NextRunAtMs; at > 0 && len(job.State.Later) < 2; {
		if at = s.nextAfter(e, time.UnixMilli(at)); at > 0 {
			job.State.Later = append(job.State.Later, at)
		}
	}
	return job
}

// Jobs returns all jobs, the next to run first.
func (s *Scheduler) Jobs(ctx context.Context) ([]Job, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	jobs := make([]Job, 0, len(s.jobs))
	for _, e := range s.jobs {
		jobs = append(jobs, e.Job)
	}
	slices.SortFunc(jobs, func(a, b Job) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.State.NextRunAtMs, math.MaxInt64), cmp.Or(b.State.NextRunAtMs, math.MaxInt64)), strings.Compare(a.ID, b.ID))
	})
	return jobs, nil
}

// Paused reports whether the settings keep jobs from being fired.
func (s *Scheduler) Paused() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Settings.Paused
}

// Remove deletes a job. A run that is going on is not stopped.
func (s *Scheduler) Remove(ctx context.Context, name string) error {
	return s.with(ctx, name, func(e *entry) error { return s.remove(ctx, new(*e), map[string][]byte{}) })
}

// remove commits values too, and first tells of events. It also clears the history of jobs that have been gone for long.
func (s *Scheduler) remove(ctx context.Context, e *entry, values map[string][]byte, events ...Event) error {
	values[jobsKey+e.ID], values[removedKey+e.ID] = nil, []byte(time.Now().Format(time.RFC3339))
	if time.Since(s.tidied) > time.Hour {
		s.tidied = time.Now()
		gone, _ := s.Store.ValuesUnder(ctx, removedKey) // if this fails, another removal will do it
		for key, value := range gone {
			if at, _ := time.Parse(time.RFC3339, string(value)); time.Since(at) > keepHistory {
				id := strings.TrimPrefix(key, removedKey)
				for _, prefix := range []string{historyKey, resultsKey} {
					old, _ := s.Store.ValuesUnder(ctx, prefix+id+"/")
					for key := range old {
						values[key] = nil
					}
				}
				values[key] = nil
			}
		}
	}
	if err := s.commit(ctx, values, e); err != nil {
		return err
	}
	s.forget(e.ID)
	for _, event := range append(events, Event{Action: "removed"}) {
		s.tell(event, e)
	}
	return nil
}

// Run fires a job now, apart from its schedule. It returns no id if the job is running already.
func (s *Scheduler) Run(ctx context.Context, name string) (runID string, err error) {
	defer s.rouse()
	err = s.with(ctx, name, func(e *entry) error {
		if runID = ""; e.Running != nil {
			return nil
		}
		runID = e.nextRun()
		return s.fire(context.WithoutCancel(ctx), e, true) // a caller that leaves must not leave it half fired
	})
	return runID, err
}

// History returns the last runs of a job, which may be gone, or of all if id is empty. The newest is first.
func (s *Scheduler) History(ctx context.Context, id string) (runs []Event, err error) {
	if job, err := s.Job(ctx, id); err == nil {
		id = job.ID
	}
	stored, err := s.Store.ValuesUnder(ctx, historyKey+strings.TrimPrefix(id+"/", "/"))
	for _, value := range stored {
		var event Event
		if json.Unmarshal(value, &event) == nil {
			runs = append(runs, event)
		}
	}
	slices.SortFunc(runs, func(a, b Event) int { return cmp.Or(cmp.Compare(b.TS, a.TS), strings.Compare(b.RunID, a.RunID)) })
	return runs, err
}
