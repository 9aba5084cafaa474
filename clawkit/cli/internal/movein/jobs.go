package movein

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/schedule"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/clawkit/workspace"
)

// stillWanted is how long after its time a job that runs once is made up for.
const stillWanted = 24 * time.Hour

func (m *mover) jobs(ctx context.Context) error {
	turn := time.Now()
	for _, job := range m.old.Jobs(ctx) {
		var err error
		switch name := fmt.Sprintf("the job %q", cmp.Or(job.Name, job.ID)); {
		case job.Payload.Kind == "heartbeat":
			err = m.checklist(ctx, job)
		case slices.ContainsFunc([]string{"memory-core:", "skill-collection-review:"}, func(part string) bool { return strings.HasPrefix(job.Declared, part) }),
			strings.HasPrefix(cmp.Or(job.Payload.Message, job.Payload.Text), "__openclaw_"):
			m.report.leave(name, "it is OpenClaw's own upkeep")
		case job.Conditional:
			m.report.leave(name, "a script decides whether it runs, and such scripts do not run here")
		case job.Setting:
			m.report.leave(name, "its command has a directory, variables or input of its own; add it again as one line, with: %s cron add --command", m.Program())
		case job.ID == "" || strings.ContainsAny(job.ID, "/\n"):
			m.report.leave(name, "its id cannot be used")
		default:
			err = m.job(ctx, name, job, &turn)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// job makes up for no run of a repeating job. Overdue ones that run once take turns, a minute apart.
func (m *mover) job(ctx context.Context, name string, job oldstate.Job, turn *time.Time) error {
	if isNew, err := m.isNew(ctx, jobKind, job.ID); !isNew {
		return err
	}
	agent := sessionkey.AgentID(cmp.Or(job.AgentID, m.cfg.Router.DefaultAgent()))
	if job.SessionKey != "" {
		job.SessionKey = oldstate.CurrentKey(agent, job.SessionKey)
	}
	started, remark := max(job.State.RunningAtMs, job.State.LastRunAtMs), ""
	job.State.RunningAtMs = 0
	due, _ := time.Parse(time.RFC3339, job.Schedule.At)
	switch _, known := m.agent(agent); {
	case !*job.Enabled:
	case !known:
		job.Enabled, remark = new(false), "is off, as the config has no agent "+agent
	case job.Schedule.Kind != "at" || schedule.Next(job.Schedule, time.Now(), nil).After(time.Now()):
	case started >= due.UnixMilli() || time.Since(due) > stillWanted:
		job.Enabled, remark = new(false), "is off, as its time, "+job.Schedule.At+", has passed"
	default:
		*turn = turn.Add(time.Minute)
		job.State.NextRunAtMs, remark = turn.UnixMilli(), "was due at "+job.Schedule.At+", and runs within minutes of the gateway's start"
	}
	values, err := schedule.Adopt(job.CronJob, m.rightsOf(agent, job), m.cfg.Timezone)
	if errors.Is(err, schedule.ErrInvalid) {
		m.report.leave(name, "%v", err)
		return nil
	} else if err != nil {
		return err
	}
	if remark != "" {
		m.report.note("T%s %s.", name[1:], remark)
	}
	if job.Scratch != "" {
		m.report.leave("the scratch of "+name, "a job has no notes here; put what it needs into its message")
	}
	return m.take(ctx, jobKind, job.ID, values)
}

// rightsOf gives a job that was made in a guest's chat no more than that guest has.
func (m *mover) rightsOf(agent string, job oldstate.Job) plugin.Rights {
	home := cmp.Or(job.Creator, job.SessionKey)
	if home == "" {
		return plugin.Rights{Owner: true}
	}
	_, rest, _ := sessionkey.Parse(oldstate.CurrentKey(agent, home))
	rest, _ = sessionkey.SplitThread(rest)
	place, person, direct := strings.Cut(":"+rest, ":direct:")
	if !direct {
		return plugin.Rights{Owner: true, Shared: isGroup(rest)}
	}
	app, _, _ := strings.Cut(strings.TrimPrefix(place, ":"), ":")
	for _, owner := range m.owners {
		ownApp, id, _ := strings.Cut(owner, ":")
		// The owner's own key has the name that identityLinks gives them, if any.
		key := sessionkey.Scheme{DM: sessionkey.PerPeer, Links: m.cfg.Router.Sessions.Links}.Key(agent, sessionkey.Peer{Channel: ownApp, ID: id})
		if cmp.Or(app, ownApp) == ownApp && strings.HasSuffix(key, ":direct:"+person) {
			return plugin.Rights{Owner: true}
		}
	}
	return plugin.Rights{Sender: strings.TrimPrefix(app+":"+person, ":")}
}

// checklist is a heartbeat's, with what HEARTBEAT.md said when it was taken.
type checklist struct{ Text, File string }

func (m *mover) checklist(ctx context.Context, job oldstate.Job) error {
	agent, known := m.agent(sessionkey.AgentID(cmp.Or(job.AgentID, m.cfg.Router.DefaultAgent())))
	if strings.TrimSpace(job.Scratch) == "" {
		return nil
	} else if !known {
		m.report.leave("the checklist of "+job.Name, "the config has no such agent")
		return nil
	}
	m.checklists = append(m.checklists, agent.ID)
	name := fmt.Sprintf("%s/%x", agent.ID, sha256.Sum256([]byte(job.Scratch)))
	if isNew, err := m.isNew(ctx, checklistKind, name); !isNew {
		return err
	}
	file := (&workspace.Workspace{Dir: agent.Workspace}).Read("HEARTBEAT.md")
	m.report.note("The heartbeat of the agent %s follows this checklist until you write another into %s:\n%s", agent.ID, filepath.Join(agent.Workspace, "HEARTBEAT.md"), strings.TrimSpace(job.Scratch))
	value, _ := json.Marshal(checklist{job.Scratch, file}) // of strings
	return m.take(ctx, checklistKind, name, map[string][]byte{checklistKey + agent.ID: value})
}

// Checklist returns an agent's imported checklist if HEARTBEAT.md, whose text is given, has not changed since. Otherwise it returns that text.
func Checklist(ctx context.Context, values store.Values, agent, file string) string {
	var imported checklist
	if value, _ := values.Value(ctx, checklistKey+agent); json.Unmarshal(value, &imported) == nil && imported.File == file {
		return imported.Text
	}
	return file
}
