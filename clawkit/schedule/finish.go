package schedule

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/internal/backoff"
	"github.com/clawkit-go/openclaw/internal/netguard"
	"github.com/clawkit-go/openclaw/internal/untrusted"
)

const (
	keptRuns     = 50 // of each job
	maxFailures  = 10 // in a row, before a job is turned off
	maxRetries   = 3  // of a job that runs once
	postAttempts = 5
	postTimeout  = 15 * time.Second
)

// pauseAfter is the least time to a job's next run, after so many failures in a row.
func pauseAfter(failures int) time.Duration {
	pauses := [...]time.Duration{30 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour}
	return pauses[min(failures, len(pauses))-1]
}

// collect accounts for the result under a key, if it is there.
func (s *Scheduler) collect(ctx context.Context, key string) error {
	value, err := s.Store.Value(ctx, key)
	if err != nil || value == nil || s.posting[key] {
		return err
	}
	id, _, _ := strings.Cut(strings.TrimPrefix(key, resultsKey), "/")
	if err := s.refresh(ctx, id); err != nil {
		return err
	}
	var result plugin.Result
	e := s.jobs[id]
	if e == nil || e.Running == nil || e.resultKey() != key || json.Unmarshal(value, &result) != nil {
		return s.Store.SetValue(ctx, key, nil)
	}
	if e.Delivery == nil || e.Delivery.Mode != "webhook" || result.Text+result.Error == "" {
		return s.finish(ctx, e, result)
	}
	// The result stays stored until it is posted, so a crash posts it again.
	release, err := s.holdPost(ctx, key)
	if release == nil {
		return err
	}
	settings, event, to := s.Settings, eventOf(e, result), e.Delivery.To
	s.posting[key] = true
	s.working.Go(func() {
		err := post(ctx, settings, to, event)
		if result.Sent, result.Untouched = err == nil, false; err != nil {
			result.Error = cmp.Or(result.Error, "The webhook failed: "+err.Error())
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		defer release()
		delete(s.posting, key)
		if e := s.jobs[id]; ctx.Err() == nil && (e == nil || e.Running == nil || e.resultKey() != key || s.finish(ctx, e, result) != nil) {
			s.hear(key)
		}
		s.rouse()
	})
	return nil
}

func post(ctx context.Context, settings Settings, to string, event Event) (err error) {
	body, _ := json.Marshal(event)
	client := *cmp.Or(settings.Client, &http.Client{Transport: netguard.Guard{}.Transport()})
	defer client.CloseIdleConnections()
	client.Timeout, client.CheckRedirect = postTimeout, func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for attempt := 1; ; attempt++ {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
		if err != nil {
			return errors.New("its URL is not valid")
		}
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("Idempotency-Key", event.RunID)
		if settings.Token != "" {
			req.Header.Set("Authorization", "Bearer "+settings.Token)
		}
		res, err := client.Do(req)
		again := !errors.Is(err, netguard.ErrPrivate)
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // the URL may hold a secret
		} else if err == nil {
			_ = res.Body.Close()
			if res.StatusCode < http.StatusMultipleChoices {
				return nil
			}
			err, again = fmt.Errorf("it answered %d", res.StatusCode), res.StatusCode >= http.StatusInternalServerError || res.StatusCode == http.StatusTooManyRequests
		}
		if !again || attempt == postAttempts || !backoff.Sleep(ctx, 8*backoff.Delay(attempt)) {
			return err
		}
	}
}

func eventOf(e *entry, result plugin.Result) Event {
	event := Event{
		TS: result.Ended.UnixMilli(), JobID: e.ID, JobName: e.Name, Action: "finished", RunID: e.Running.ID, SessionKey: e.Running.Session,
		RunAtMs: e.State.RunningAtMs, DurationMs: max(result.Ended.UnixMilli()-e.State.RunningAtMs, 0),
		Status: "ok", Summary: result.Text, Error: result.Error, Delivered: result.Sent,
	}
	if result.Error != "" {
		event.Status = "error"
	}
	return event
}

func (s *Scheduler) finish(ctx context.Context, e *entry, result plugin.Result) error {
	return s.conclude(ctx, e, eventOf(e, result), result.Untouched)
}

// conclude records the end of a run. One that has called no tool may be repeated.
func (s *Scheduler) conclude(ctx context.Context, old *entry, event Event, repeatable bool) error {
	e, ran := new(*old), old.Running
	state, once := &e.State, e.Schedule.Kind == "at" && e.State.NextRunAtMs == 0 && *e.Enabled
	state.LastRunAtMs, state.LastRunStatus, state.LastError, state.LastDurationMs = state.RunningAtMs, event.Status, event.Error, event.DurationMs
	e.Running, state.RunningAtMs = nil, 0
	var alert string
	switch event.Status {
	case "error":
		state.ConsecutiveErrors++
		if !ran.Forced {
			alert = s.backOff(e, once, repeatable)
		}
	case "ok":
		state.ConsecutiveErrors = 0
	}
	done := once && event.Status == "ok"
	if done {
		e.Enabled = new(false)
	}

	if alert != "" {
		if err := s.alert(ctx, e, ran.ID, alert); err != nil {
			return err
		}
	}
	values := map[string][]byte{}
	event.NextRunAtMs = state.NextRunAtMs
	values[fmt.Sprint(historyKey, e.ID, "/", e.Runs%keptRuns)], _ = json.Marshal(event)
	values[old.resultKey()] = nil
	if done && *cmp.Or(e.DeleteAfterRun, new(true)) {
		return s.remove(ctx, e, values, event)
	}
	if err := s.commit(ctx, values, e); err != nil {
		return err
	}
	s.keep(e)
	s.tell(event, e)
	return nil
}

// backOff delays or turns off a job that has failed, and returns what the owner should hear, if anything.
func (s *Scheduler) backOff(e *entry, once, repeatable bool) (alert string) {
	failures := e.State.ConsecutiveErrors
	if once && (!repeatable || failures > maxRetries) || failures >= maxFailures {
		e.Enabled, e.State.NextRunAtMs = new(false), 0
		return "has failed, and is now turned off"
	}
	if *e.Enabled {
		e.State.NextRunAtMs = max(e.State.NextRunAtMs, time.Now().Add(pauseAfter(failures)).UnixMilli())
	}
	if failures == cmp.Or(s.Settings.AlertAfter, 2) {
		return fmt.Sprintf("has failed %d times in a row", failures)
	}
	return ""
}

// alert counts once for each run, so it may come before the commit that records the run.
func (s *Scheduler) alert(ctx context.Context, e *entry, runID, what string) error {
	reason, _ := untrusted.Head(e.State.LastError, 500)
	s.Logger.Warn("a scheduled job "+what, "job", e.ID, "name", e.Name)
	main, _, err := s.Bot.SessionKey("", "")
	if own, _, failed := s.Bot.SessionKey(e.AgentID, ""); failed == nil {
		main, err = own, nil
	}
	if err != nil || s.Settings.AlertAfter < 0 {
		return nil //nolint:nilerr // there is no agent to tell it through
	}
	to, _ := s.Bot.Chat(ctx, main, plugin.Target{}) // without one, it goes into the session
	text := fmt.Sprintf("The scheduled job `%s` (%s) %s:\n````\n%s\n````", strings.ReplaceAll(e.Name, "`", "'"), e.ID, what, strings.ReplaceAll(reason, "````", ""))
	_, err = s.Bot.Run(ctx, plugin.Errand{Work: plugin.Say, Origin: "the scheduler", Text: text, Rights: plugin.Rights{Owner: true}, Session: main, To: to, Echo: main, Key: "cron alert\n" + runID})
	return err
}
