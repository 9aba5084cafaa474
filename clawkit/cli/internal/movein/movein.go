// Package movein is the import command: it brings what OpenClaw has stored into our own state.
//
// Each thing is committed together with a mark that it was taken. So a run can be
// repeated or resumed, and what the user has since removed here does not come back.
package movein

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Where the marks are among a store's values.
const (
	settledKey   = "import/settled" // set once it has run to its end, or was declined
	answeredKey  = "import/answered"
	takenKey     = "import/taken/"
	cursorKey    = "import/cursor/"
	checklistKey = "import/checklist/"
)

// mover is one run.
type mover struct {
	*host.Host
	cfg *config.Config
	// written is the config as it is written, to tell a setting from a default.
	written *config.Editor
	db      store.Store
	dry     bool
	// batch is about how many bytes go into one commit.
	batch int
	// progress is told how many bytes of the transcripts are done.
	progress func(done, total int64)

	old        *oldstate.State
	people     []string // who may write, as "channel:id"
	owners     []string
	guests     bool     // whether anyone else has written, or may
	checklists []string // the agents that have one
	report     Report
}

func (m *mover) run(ctx context.Context, scratch string) (err error) {
	m.report = Report{DryRun: m.dry, Taken: map[string]int{}, Before: map[string]int{}}
	if m.written, err = config.Open(m.ConfigOptions()); err != nil {
		return err
	}
	m.old = &oldstate.State{Dir: m.cfg.StateDir, Scratch: filepath.Join(scratch, ".import-copies"), Damaged: m.report.damaged}
	err = m.old.Open(ctx)
	// Who is an owner decides where conversations go, and with whose rights jobs run.
	for _, step := range []func(context.Context) error{m.pairings, m.devices, m.auth, m.approvals, m.answered, m.sessions, m.jobs, m.leftBehind} {
		if err == nil {
			err = errors.Join(step(ctx), ctx.Err())
		}
	}
	if closed := m.old.Close(); err == nil {
		err = closed
	}
	if errors.Is(err, oldstate.ErrRunning) {
		return fmt.Errorf("%w; stop its gateway, and run this again", err)
	}
	if err != nil {
		return err
	}
	m.listChanges()
	return m.commit(ctx, store.Arrival{Values: map[string][]byte{settledKey: []byte(time.Now().Format(time.RFC3339))}})
}

func (m *mover) commit(ctx context.Context, arrivals ...store.Arrival) (err error) {
	if !m.dry {
		_, err = m.db.Accept(ctx, arrivals...)
	}
	return err
}

// isNew reports whether a thing is yet to be taken, and otherwise counts it.
func (m *mover) isNew(ctx context.Context, kind, name string) (bool, error) {
	mark, err := m.db.Value(ctx, takenKey+kind+"/"+name)
	if mark != nil {
		m.report.Before[kind]++
	}
	return mark == nil && err == nil, err
}

// take marks a thing, in one commit with its values.
func (m *mover) take(ctx context.Context, kind, name string, values map[string][]byte) error {
	m.report.Taken[kind]++
	return m.commit(ctx, store.Arrival{Values: values}, store.Arrival{Values: map[string][]byte{takenKey + kind + "/" + name: {1}}})
}

// once is for what another package stores, so save must bear being repeated after a crash.
func (m *mover) once(ctx context.Context, kind, name string, save func() error) error {
	isNew, err := m.isNew(ctx, kind, name)
	if isNew && !m.dry {
		err = save()
	}
	if !isNew || err != nil {
		return err
	}
	return m.take(ctx, kind, name, nil)
}

func (m *mover) agent(id string) (config.Agent, bool) {
	i := slices.IndexFunc(m.cfg.Agents, func(a config.Agent) bool { return a.ID == id })
	if i < 0 {
		return config.Agent{}, false
	}
	return m.cfg.Agents[i], true
}

// leftBehind names what is not taken and that a user could miss.
func (m *mover) leftBehind(ctx context.Context) error {
	messages, replies := m.old.Unfinished(ctx)
	if messages+replies > 0 {
		m.report.leave("OpenClaw's queue", "it had %s to answer and %s to send; let it run until it is idle, and import again", count(messages, "message"), count(replies, "reply"))
	}
	for _, place := range [][2]string{{"session.store", "agents/<id>/sessions/"}, {"cron.store", "cron/"}} {
		if m.written.Has(place[0]) {
			m.report.leave(place[0], "files are read only from the state directory; copy any that are elsewhere to its %s, and import again", place[1])
		}
	}
	if slices.ContainsFunc(m.cfg.Accounts, func(a config.Account) bool { return a.Channel == "whatsapp" }) {
		m.report.leave("WhatsApp's link", "a linked device cannot be moved; run: %s channels login --channel whatsapp", m.Program())
	}
	return nil
}
