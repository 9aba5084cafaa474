package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

// Where things are among a store's values.
const (
	jobsKey    = "cron/job/"
	resultsKey = "cron/result/" // job, run
	historyKey = "cron/run/"    // job, place in its ring
	removedKey = "cron/gone/"
)

// clockCheck bounds a sleep, since timers neither follow the clock nor count while a machine is suspended.
const clockCheck = time.Minute

// Store is what a [Scheduler] needs of a [store.Store]. It must be the one that the bot runs on.
type Store interface {
	store.Inbox
	store.Directory
}

// Settings may change while a [Scheduler] runs. The zero value is the default.
type Settings struct {
	// Paused keeps the jobs and fires none.
	Paused bool
	// SkipMissed leaves out the catch-up of a repeating job.
	SkipMissed bool
	// Location is the zone of cron expressions that name none. Nil means [time.Local].
	Location *time.Location
	// AlertAfter is the number of failures in a row at which the owner is told. Zero means 2, and below zero never.
	AlertAfter int
	// Client posts to webhooks, with Token as the bearer if set. Nil reaches only public addresses.
	Client *http.Client
	Token  string
}

// Options are the parts of a [Scheduler]. Store and Bot are required.
type Options struct {
	Store Store
	// Bot does the work: a clawkit.Service, or [Func] without one.
	Bot plugin.Errands
	// Heartbeat, if set, takes the system events that wait for the next one.
	Heartbeat *Heartbeat
	// Watch, if set, sees each event. It must be quick, and not call the scheduler.
	Watch    func(Event)
	Settings Settings
	// Logger unset means [slog.Default].
	Logger *slog.Logger
}

// Scheduler keeps jobs and fires them. It is safe for concurrent use. A store has one
// at a time, but for a [store.Shared], on which each replica has its own and they act as one.
type Scheduler struct {
	Options
	shared  store.Shared // nil unless other replicas have the same jobs
	wake    chan struct{}
	stop    context.CancelFunc
	working sync.WaitGroup

	mu      sync.Mutex
	jobs    map[string]*entry // nil until they are read
	queue   queue
	posting map[string]bool
	tidied  time.Time
	inZone  bool // whether the jobs are known to follow the settings' zone

	heard   sync.Mutex // guards these alone, as they are told of from inside the bot's calls
	results []string
	changed map[string]bool // the jobs that other replicas have written
}

// entry is a job as it is stored.
type entry struct {
	Job
	Rights plugin.Rights `json:"rights"`
	Runs   int           `json:"runs,omitempty"`
	// Revision counts the writes that were made on a shared store.
	Revision int `json:"revision,omitempty"`
	// Zone marks the scheduler's zone, as it was when the next run was worked out.
	Zone string `json:"zone,omitempty"`
	// Running is the run that has not been accounted for.
	Running *run `json:"running,omitempty"`

	place int   // in the queue, counted from one
	seen  int64 // when this process took it up, so that downtime does not make a run count as lost
}

type run struct {
	ID      string `json:"id"`
	Session string `json:"session,omitempty"`
	Forced  bool   `json:"forced,omitempty"`
}

// Start fires jobs in the background until ctx ends or the scheduler is closed.
func Start(ctx context.Context, options Options) *Scheduler {
	s := &Scheduler{Options: options, wake: make(chan struct{}, 1), posting: map[string]bool{}, changed: map[string]bool{}}
	s.Logger = cmp.Or(s.Logger, slog.Default())
	ctx, s.stop = context.WithCancel(ctx)
	deafen := s.Bot.Results(s.hear) // before any job can be fired
	unsubscribe := func() {}
	if s.shared = sharedBy(s.Store, s.Bot); s.shared != nil {
		unsubscribe = s.shared.Subscribe(newsTopic, s.hearNews)
	}
	s.working.Go(func() {
		defer deafen()
		defer unsubscribe()
		s.serve(ctx)
	})
	return s
}

// Close stops the scheduler and waits for it. Runs that have been fired are the bot's.
func (s *Scheduler) Close() {
	s.stop()
	s.working.Wait()
}

// Configure replaces the settings.
func (s *Scheduler) Configure(settings Settings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Settings, s.inZone = settings, false
	s.rouse()
}

func (s *Scheduler) rouse() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Scheduler) hear(key string) {
	if strings.HasPrefix(key, resultsKey) {
		s.heard.Lock()
		s.results = append(s.results, key)
		s.heard.Unlock()
		s.rouse()
	}
}

func (s *Scheduler) serve(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; {
		wait, err := s.step(ctx)
		if failures++; err == nil {
			failures = 0
		} else if errors.Is(err, errStale) && failures < 10 {
			wait = 0
		} else if wait = backoff.Delay(failures); ctx.Err() == nil {
			s.Logger.Error("scheduled jobs cannot go on; trying again", "error", err)
		}
		var due <-chan time.Time
		if wait >= 0 {
			due = time.After(wait)
		}
		select {
		case <-due:
		case <-s.wake:
		case <-ctx.Done():
		}
	}
}

// step does one thing, and returns how long until the next; below zero if there is none.
func (s *Scheduler) step(ctx context.Context) (wait time.Duration, err error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return 0, err
	}
	defer unlock()
	s.heard.Lock()
	results := s.results
	s.heard.Unlock()
	if len(results) > 0 {
		if err = s.collect(ctx, results[0]); err == nil {
			s.heard.Lock()
			s.results = s.results[1:]
			s.heard.Unlock()
		}
		return 0, err
	}
	if len(s.queue) == 0 || s.Settings.Paused {
		return -1, nil
	}
	next := s.queue[0]
	if wait = time.Until(time.UnixMilli(next.wakeAt())); wait > 0 {
		return min(wait, clockCheck), nil
	}
	if err := s.refresh(ctx, next.ID); err != nil || s.jobs[next.ID] != next {
		return 0, err
	}
	if next.Running != nil {
		return 0, s.finish(ctx, next, plugin.Result{Ended: time.Now(), Error: "Its run was never seen to end."})
	}
	return 0, s.fire(ctx, next, false)
}

// lock reads the jobs at first use.
func (s *Scheduler) lock(ctx context.Context) (unlock func(), err error) {
	s.mu.Lock()
	if err = s.catchUp(ctx); err == nil && s.jobs == nil {
		err = s.load(ctx)
	}
	if err == nil && !s.inZone {
		err = s.followZone(ctx)
	}
	if err != nil {
		s.mu.Unlock()
	}
	return s.mu.Unlock, err
}

func (s *Scheduler) load(ctx context.Context) error {
	stored, err := s.Store.ValuesUnder(ctx, jobsKey)
	if err != nil {
		return fmt.Errorf("read the jobs: %w", err)
	}
	s.jobs = make(map[string]*entry, len(stored))
	for key, value := range stored {
		e := new(entry)
		if err := json.Unmarshal(value, e); err != nil {
			s.Logger.Error("a stored job cannot be read, and is left alone", "key", key, "error", err)
			continue
		}
		if s.keep(e); e.Running != nil {
			s.hear(e.resultKey()) // it may have ended while nobody was listening
		}
	}
	return nil
}

func (e *entry) resultKey() string { return resultsKey + e.ID + "/" + e.Running.ID }

func (e *entry) values() map[string][]byte {
	value, _ := json.Marshal(e) // it holds nothing that cannot be written
	return map[string][]byte{jobsKey + e.ID: value}
}

// commit stores jobs, each with more values, which may remove it. It waits for the outcome
// even if ctx ends, or the store and the queue could come to differ.
func (s *Scheduler) commit(ctx context.Context, more map[string][]byte, jobs ...*entry) (err error) {
	arrivals := make([]store.Arrival, len(jobs))
	for i, e := range jobs {
		arrivals[i].Key = plugin.Errand{Key: s.revise(e)}.ArrivalKey()
		arrivals[i].Values = e.values()
		maps.Copy(arrivals[i].Values, more)
	}
	receipts, failed := s.Store.Accept(context.WithoutCancel(ctx), arrivals...)
	for i, e := range jobs {
		err = cmp.Or(err, s.settled(ctx, e.ID, failed == nil && receipts[i].ID != 0, failed))
	}
	return err
}

func (s *Scheduler) tell(event Event, e *entry) {
	event.TS, event.JobID, event.NextRunAtMs = cmp.Or(event.TS, time.Now().UnixMilli()), e.ID, e.State.NextRunAtMs
	if event.Action == "added" || event.Action == "updated" {
		event.Job = new(e.Job)
	}
	if s.publish(news{Job: e.ID, Event: &event}); s.Watch != nil {
		s.Watch(event)
	}
}
