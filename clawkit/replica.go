package clawkit

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/lease"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const (
	// sweepEvery is how often a replica looks for work that nobody has, and tells of what it holds.
	sweepEvery = time.Second
	// hearsayLife is how long that is believed.
	hearsayLife = 10 * time.Second
	// strayAfter is how long an account that this replica lacks is left to the others after the last word of it.
	strayAfter = time.Minute
)

// replica is the part of a service that works with others on a [store.Shared]. On any other store it is nil.
type replica struct {
	*Service
	shared  store.Shared
	name    string
	offered sync.Map      // queues that were woken for work that all replicas know of
	running sync.Map      // claimed queues, to their interrupter
	sweep   chan struct{} // asks for one now

	joined     time.Time
	othersHave sync.Map // accounts, to when another replica last said that it has them

	sweeping sync.WaitGroup
	deafen   func()
}

func (s *Service) join(ctx context.Context) error {
	shared, ok := s.store.(store.Shared)
	if !ok {
		return nil
	}
	name, err := shared.Join(ctx, s.log)
	if err == nil {
		s.log.Info("this replica has joined the others", "replica", name)
		s.replica = &replica{Service: s, shared: shared, name: name, joined: time.Now(), sweep: make(chan struct{}, 1)}
		s.approvals.Forward = s.replica.forwardDecision
	}
	return err
}

// start runs the accounts too, as it must hear news before they do anything, and know them before it sweeps.
func (r *replica) start(channels []channel.Channel) {
	r.deafen = r.shared.Subscribe(newsTopic, r.hear)
	r.watchers.add(r.publishEvent)
	r.runAccounts(channels)
	r.sweeping.Go(r.keepSweeping)
}

func (r *replica) close() {
	if r != nil {
		r.deafen()
		r.sweeping.Wait()
	}
}

func (r *replica) sweepNow() {
	select {
	case r.sweep <- struct{}{}:
	default:
	}
}

// keepSweeping is what makes up for any replica that dies, and any news that is lost.
func (r *replica) keepSweeping() {
	sweeps, audits := time.NewTicker(sweepEvery), time.NewTicker(hearsayLife/2)
	defer sweeps.Stop()
	defer audits.Stop()
	for {
		sessions, chats, _ := r.shared.Unattended(r.ctx) // the store reports an outage
		for _, queue := range sessions {
			r.takeUp(queue)
		}
		r.courier.WakeChats(chats...)
		r.publishHoldings()
		select {
		case <-sweeps.C:
		case <-r.sweep:
		case <-audits.C:
			r.auditRuns()
			r.auditAskers()
		case <-r.ctx.Done():
			return
		}
	}
}

func (r *replica) takeUp(queue string) {
	if r.workers.State(queue) == nil {
		r.offered.Store(queue, true)
		r.workers.Wake(queue)
	}
}

// attend is [session.drain] among replicas. A session is claimed for one input at a time, and only with a slot
// in hand, so work goes to whoever is free first. Whoever finds it claimed leaves it: its holder looks again after.
func (r *replica) attend(key, queue string, interrupts *interrupter) error {
	_, known := r.offered.LoadAndDelete(queue)
	for behind := false; r.ctx.Err() == nil; behind, known = true, false {
		head, err := r.shared.Head(r.ctx, queue)
		if err != nil || head.ID == 0 || head.Claimed {
			return err
		}
		mine, slots := r.mayRun(head.Input), r.slotsFor(head.Input)
		waits := mine && slots != nil && !slots.TryAcquire()
		if !known && (waits || !mine) {
			r.publish(news{Work: queue})
		}
		acquire := slots.Acquire
		if head.Abandoned {
			acquire = slots.AcquireFirst // it has had its wait
		}
		if !mine || waits && acquire(r.ctx, senderOfInput(head.Input)) != nil {
			return nil
		}
		err = r.takeOne(&session{Service: r.Service, key: key, queue: queue, interrupts: interrupts, behind: behind, slot: slots})
		if errors.Is(err, store.ErrClaimed) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *replica) takeOne(s *session) (err error) {
	defer s.freeSlot()
	if s.claim, err = r.store.Claim(r.ctx, s.queue); err != nil {
		return err
	}
	hold := s.claim.(store.Hold)
	unfinished := hold.Inherited()
	defer func() {
		if unfinished {
			hold.Abandon()
		}
		hold.Release()
	}()
	inputs, err := s.claim.Inputs(r.ctx)
	if unfinished = unfinished && (err != nil || len(inputs) > 0); len(inputs) == 0 || !r.mayRun(inputs[0]) || r.slotsFor(inputs[0]) != s.slot {
		return err // another replica was quicker
	}
	var stop func()
	s.ctx, stop = store.While(r.ctx, hold)
	defer stop()
	r.running.Store(s.queue, s.interrupts)
	defer r.running.Delete(s.queue)
	if hold.Inherited() {
		r.emit(inputs[0], Event{Kind: TextWithdrawn}) // clients have seen the start of another attempt
	}
	err = s.withWindow(func() error { return s.take(inputs, hold.Inherited()) })
	unfinished = err != nil || s.ctx.Err() != nil
	if err != nil && r.ctx.Err() == nil && (errors.Is(err, store.ErrClaimLost) || s.ctx.Err() != nil) {
		r.log.Warn("this replica has lost a session to another", "session", s.key)
		return nil
	}
	return err
}

// slotsFor returns the pool that limits the work of an input, or nil if none does.
func (s *Service) slotsFor(input store.Input) *lease.Pool[string] {
	switch {
	case !isRun(input):
		return nil
	case input.For != "":
		return s.delegated // or a few sub-agents would keep every person waiting
	}
	return s.setup().slots
}

// mayRun keeps a message with the replica that can fetch its files and show its answer.
func (r *replica) mayRun(input store.Input) bool {
	from := input.Message.From
	if a := r.accountOf(from); a != nil {
		return a.usable()
	}
	if isOwnChannel(from.Channel) {
		return input.DeliverTo == nil || !r.onlyOthersHave(*input.DeliverTo)
	}
	return !r.onlyOthersHave(from) && time.Since(r.joined) > strayAfter
}

// auditRuns ends those whose input is gone, as after a /stop of which no news came.
func (r *replica) auditRuns() {
	for queue, state := range r.running.Range {
		interrupts := state.(*interrupter)
		lead := interrupts.current()
		waiting, err := r.store.Waiting(r.ctx, queue.(string))
		if err == nil && lead.ID != 0 && !slices.ContainsFunc(waiting, func(in store.Input) bool { return in.ID == lead.ID }) {
			interrupts.stop([]store.Input{lead})
		}
	}
}

// errUnheard ends an Ask whose answer never came over from the replica that ran it.
var errUnheard = errors.New("clawkit: the replica that ran this ended before it could pass the answer on; the session's history has it")

// auditAskers ends those whose input it finds gone twice in a row.
func (r *replica) auditAskers() {
	for run, waiting := range r.askers.Range {
		a := waiting.(*asker)
		queued := func(queue string) bool {
			inputs, err := r.store.Waiting(r.ctx, queue)
			return err != nil || len(inputs) == store.Page || slices.ContainsFunc(inputs, func(in store.Input) bool { return in.Run == run })
		}
		gone := !queued(a.session) && !queued(asidePrefix+a.session)
		if gone && a.missed {
			a.relay(Event{Kind: RunEnded, Session: a.session, Run: run.(string), Text: explain(errUnheard), Err: errUnheard})
		}
		a.missed = gone
	}
}

// awaitedElsewhere reports whether a call of Ask on another replica may be waiting for an input.
func (r *replica) awaitedElsewhere(input store.Input) bool {
	if r == nil || input.Asker == r.name {
		return false
	}
	alive, err := r.shared.Replicas(r.ctx)
	return err != nil || slices.Contains(alive, input.Asker)
}

// running is the input that a session is busy with, or was last.
func (s *Service) running(ctx context.Context, key string) store.Input {
	if s.replica == nil {
		return s.workers.State(key).current()
	}
	head, _ := s.replica.shared.Head(ctx, key)
	return head.Input
}

// exclusively runs work unless another replica is doing the work of that name.
func (r *replica) exclusively(name string, work func() error) error {
	if r == nil {
		return work()
	}
	hold, err := r.shared.Hold(r.ctx, name)
	if errors.Is(err, store.ErrClaimed) {
		return nil
	} else if err != nil {
		return err
	}
	defer hold.Release()
	return work()
}
