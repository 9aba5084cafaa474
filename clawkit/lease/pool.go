package lease

import (
	"container/list"
	"context"
	"sync"
)

// Pool lets a number of holders run at once. When it is full, the keys that
// wait take turns, so one key with much to do cannot keep the others waiting.
type Pool[K comparable] struct {
	mu      sync.Mutex
	free    int
	size    int
	waiting map[K]*list.List // of chan struct{}, oldest first; it may be empty
	turns   []K              // the keys of waiting, the next to be served first
	ahead   list.List        // as in waiting, and served before any of that
}

// NewPool returns a pool with size places.
func NewPool[K comparable](size int) *Pool[K] {
	return &Pool[K]{free: size, size: size, waiting: map[K]*list.List{}}
}

// Size returns the number of places.
func (p *Pool[K]) Size() int { return p.size }

// Full reports whether Acquire would have to wait.
func (p *Pool[K]) Full() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.free == 0
}

// TryAcquire takes a place if one is free.
func (p *Pool[K]) TryAcquire() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.free == 0 {
		return false
	}
	p.free--
	return true
}

// Acquire waits for a place, which must be released unless the error is ctx's.
func (p *Pool[K]) Acquire(ctx context.Context, key K) error { return p.acquire(ctx, key, false) }

// AcquireFirst is Acquire ahead of all who wait.
func (p *Pool[K]) AcquireFirst(ctx context.Context, key K) error { return p.acquire(ctx, key, true) }

func (p *Pool[K]) acquire(ctx context.Context, key K, first bool) error {
	p.mu.Lock()
	if p.free > 0 {
		p.free--
		p.mu.Unlock()
		return nil
	}
	line := p.waiting[key]
	if first {
		line = &p.ahead
	} else if line == nil {
		line = list.New()
		p.waiting[key], p.turns = line, append(p.turns, key)
	}
	given := make(chan struct{})
	place := line.PushBack(given)
	p.mu.Unlock()

	select {
	case <-given:
		return nil
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-given:
		p.handOn()
	default:
		line.Remove(place)
	}
	return ctx.Err()
}

// Release gives a place back.
func (p *Pool[K]) Release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.handOn()
}

func (p *Pool[K]) handOn() {
	if next := p.ahead.Front(); next != nil {
		close(p.ahead.Remove(next).(chan struct{}))
		return
	}
	for served := false; !served; {
		if len(p.turns) == 0 {
			p.free++
			return
		}
		key := p.turns[0]
		line := p.waiting[key]
		if served = line.Len() > 0; served {
			close(line.Remove(line.Front()).(chan struct{}))
		}
		if p.turns = p.turns[1:]; line.Len() > 0 {
			p.turns = append(p.turns, key)
		} else {
			delete(p.waiting, key)
		}
	}
}
