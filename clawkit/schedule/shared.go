package schedule

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// On a [store.Shared], each replica has a scheduler and none leads. Every write of a job is an arrival whose
// key is the revision that it replaces, so of all that try, one succeeds, and a stale one can do nothing.

const newsTopic = "cron"

// errStale means that another replica has changed a job first. It has been read again.
var errStale = errors.New("the job was changed at the same moment; try again")

// news names a job that has changed, and has the event of it, if there is one.
type news struct {
	Job   string
	Event *Event `json:",omitempty"`
}

// revise returns the key under which e replaces what is stored, or nothing if no other replica could.
func (s *Scheduler) revise(e *entry) (key string) {
	if s.shared == nil {
		return ""
	}
	e.Revision++
	return fmt.Sprint("cron\n", e.ID, "@", e.Revision)
}

// settled follows a write of a job, whose outcome is unknown after an error.
func (s *Scheduler) settled(ctx context.Context, id string, fresh bool, err error) error {
	if s.shared == nil {
		return err
	}
	if fresh || err != nil {
		s.publish(news{Job: id})
	}
	if err != nil {
		s.note(id)
	} else if !fresh {
		return errors.Join(errStale, s.refresh(ctx, id))
	}
	return err
}

func (s *Scheduler) publish(n news) {
	if s.shared != nil {
		body, _ := json.Marshal(n) // it holds nothing that cannot be written
		s.shared.Publish(newsTopic, body)
	}
}

func (s *Scheduler) hearNews(body []byte) {
	var n news
	_ = json.Unmarshal(body, &n) // with no job named, all are read again
	if n.Event == nil {
		s.note(n.Job)
	} else if s.Watch != nil {
		s.Watch(*n.Event)
	}
}

// note has a job, or with no id every job, read again before the next use.
func (s *Scheduler) note(id string) {
	s.heard.Lock()
	defer s.heard.Unlock()
	s.changed[id] = true
	s.rouse()
}

func (s *Scheduler) catchUp(ctx context.Context) (err error) {
	s.heard.Lock()
	changed := s.changed
	if len(changed) > 0 {
		s.changed = map[string]bool{}
	}
	s.heard.Unlock()
	if changed[""] {
		s.jobs, s.queue = nil, nil
	}
	for id := range changed {
		if s.jobs != nil && err == nil {
			err = s.refresh(ctx, id)
		}
	}
	if err != nil {
		s.jobs, s.queue = nil, nil
	}
	return err
}

// refresh reads a job as it is stored now.
func (s *Scheduler) refresh(ctx context.Context, id string) error {
	if s.shared == nil {
		return nil
	}
	value, err := s.Store.Value(ctx, jobsKey+id)
	switch e := new(entry); {
	case err != nil:
		return fmt.Errorf("read the job: %w", err)
	case json.Unmarshal(value, e) != nil:
		s.forget(id)
	case s.jobs[id] == nil || s.jobs[id].Revision != e.Revision:
		s.keep(e)
		s.rouse()
	}
	return nil
}

// again repeats a change for as long as other replicas come first.
func again(change func() error) (err error) {
	for range 10 {
		if err = change(); !errors.Is(err, errStale) {
			break
		}
	}
	return err
}

// holdPost keeps other replicas from posting the same result. Release is nil if one of them does.
func (s *Scheduler) holdPost(ctx context.Context, key string) (release func(), err error) {
	if s.shared == nil {
		return func() {}, nil
	}
	hold, err := s.shared.Hold(ctx, key)
	if errors.Is(err, store.ErrClaimed) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if value, err := s.Store.Value(ctx, key); value == nil { // it has just been posted
		hold.Release()
		return nil, err
	}
	return hold.Release, nil
}

// sharedBy returns nil for a [Func], whose results cannot be told from those of a process that has ended.
func sharedBy(on Store, bot plugin.Errands) store.Shared {
	shared, _ := on.(store.Shared)
	if _, alone := bot.(*function); alone {
		return nil
	}
	return shared
}
