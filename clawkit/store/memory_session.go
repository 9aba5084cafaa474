package store

import (
	"context"
	"slices"
)

type memorySession struct {
	state             Session
	log               []Entry
	inputs, overheard []Input
	holder            *memoryClaim
}

func (m *Memory) session(key string) *memorySession {
	if m.sessions[key] == nil {
		m.sessions[key] = &memorySession{state: Session{Key: key}}
	}
	return m.sessions[key]
}

func (s *memorySession) add(id int64, in Input, keep int) {
	in.ID, in.Session, in.Logged, in.Resumes = id, s.state.Key, false, 0
	if keep <= 0 {
		s.inputs = append(s.inputs, in)
		return
	}
	s.overheard = append(s.overheard, in)
	s.overheard = s.overheard[max(0, len(s.overheard)-keep):]
}

// Session implements [Sessions].
func (m *Memory) Session(_ context.Context, key string) (Session, error) {
	defer m.lock()()
	return m.session(key).state, nil
}

// Log implements [Sessions].
func (m *Memory) Log(_ context.Context, key string, from, to int64) ([]Entry, error) {
	defer m.lock()()
	log := m.session(key).log
	to = min(to, int64(len(log)))
	return slices.Clone(log[min(from, to):to]), nil
}

// List implements [Sessions].
func (m *Memory) List(context.Context) (all []Session, _ error) {
	defer m.lock()()
	for _, s := range m.sessions {
		if s.state.Exists() {
			all = append(all, s.state)
		}
	}
	return all, nil
}

// Claim implements [Sessions].
func (m *Memory) Claim(_ context.Context, key string) (Claim, error) {
	defer m.lock()()
	s := m.session(key)
	if s.holder != nil {
		return nil, ErrClaimed
	}
	s.holder = &memoryClaim{m, s}
	return s.holder, nil
}

type memoryClaim struct {
	store *Memory
	*memorySession
}

func (c *memoryClaim) Session() Session {
	defer c.store.lock()()
	return c.state
}

func (c *memoryClaim) Inputs(context.Context) ([]Input, error) {
	defer c.store.lock()()
	return firstPage(c.inputs), nil
}

func (c *memoryClaim) Overheard(context.Context) ([]Input, error) {
	defer c.store.lock()()
	return slices.Clone(c.overheard), nil
}

func (c *memoryClaim) Commit(_ context.Context, change Change) error {
	defer c.store.lock()()
	if c.holder != c {
		return ErrClaimLost
	}
	c.state, c.log = c.state.After(change), append(c.log, change.Entries...)
	if change.Erase {
		c.log = nil
	}
	c.store.post(change.Letters)
	c.store.accept(change.Arrivals)
	c.store.calls = append(c.store.calls, change.Calls...)

	for i := range c.inputs {
		in := &c.inputs[i]
		in.Logged = in.Logged || slices.Contains(change.Logged, in.ID)
		if resumes, ok := change.Resumes[in.ID]; ok {
			in.Resumes = resumes
		}
	}
	c.overheard = without(c.overheard, change.Consumed)
	c.inputs = without(c.inputs, change.Consumed)
	before := len(c.inputs)
	c.inputs = without(c.inputs, change.Parked)
	c.store.parked += before - len(c.inputs)
	return nil
}

func without(inputs []Input, ids []int64) []Input {
	if len(ids) == 0 {
		return inputs
	}
	return slices.DeleteFunc(inputs, func(in Input) bool { return slices.Contains(ids, in.ID) })
}

func (c *memoryClaim) Release() {
	defer c.store.lock()()
	if c.holder == c {
		c.holder = nil
	}
}

// Waiting implements [Inbox].
func (m *Memory) Waiting(_ context.Context, session string) ([]Input, error) {
	defer m.lock()()
	return firstPage(m.session(session).inputs), nil
}
