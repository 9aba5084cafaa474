package oldstate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// Job is a scheduled job, in today's form.
type Job struct {
	protocol.CronJob
	// Declared names the part of OpenClaw that made the job for itself, if one did.
	Declared string
	// Creator is the session in which it was made, if any.
	Creator string
	// Conditional is whether a script decides if it runs, and Setting whether its command has a directory, variables or input.
	Conditional, Setting bool
	// Scratch is its notes, which for a heartbeat are the checklist.
	Scratch string
}

// storedJob is a job of any release. The first ones had the payload's fields beside the others.
type storedJob struct {
	ID, JobID                  ID
	Name, Description, AgentID string
	SessionTarget, SessionKey  string
	WakeMode, DeclarationKey   string
	Enabled, DeleteAfterRun    *bool
	CreatedAtMs, UpdatedAtMs   Time
	Schedule                   storedSchedule
	Payload                    *storedPayload
	Delivery                   *storedDelivery
	State                      jobState
	Trigger                    any
	Owner                      struct{ SessionKey string }
	ScheduledToolPolicy        struct{ OwnerSessionKey string }
	storedPayload
}

type storedPayload struct {
	protocol.CronPayload
	Cwd, Input string
	Env        map[string]any
	// From before there was a delivery.
	Deliver           *bool
	Channel, Provider string
	To, ThreadID      ID
}

type storedDelivery struct {
	Mode, Channel, AccountID string
	To, ThreadID             ID
}

type jobState struct {
	RunningAtMs, LastRunAtMs  Time
	LastRunStatus, LastStatus string
}

type storedSchedule struct {
	Kind, At, Expr, Cron, TZ string
	AtMs, AnchorMs           Time
	EveryMs                  json.Number
}

func (s *storedSchedule) UnmarshalJSON(text []byte) error {
	type fields storedSchedule
	if json.Unmarshal(text, &s.Expr) == nil {
		return nil
	}
	return json.Unmarshal(text, (*fields)(s))
}

// Jobs returns the scheduled jobs.
func (s *State) Jobs(ctx context.Context) (all []Job) {
	type row struct {
		ID      string              `json:"job_id"`
		Job     embedded[storedJob] `json:"job_json"`
		State   embedded[jobState]  `json:"state_json"`
		Content string
	}
	scratch, taken := map[string]string{}, map[string]bool{}
	for _, r := range table[row](ctx, s.shared, "cron_job_scratch") {
		scratch[r.ID] = r.Content
	}
	add := func(stored storedJob) {
		job := stored.current()
		if job.Scratch = scratch[job.ID]; !taken[job.ID] {
			all, taken[job.ID] = append(all, job), true
		}
	}
	for _, r := range table[row](ctx, s.shared, "cron_jobs") {
		r.Job.value.ID, r.Job.value.State = ID(r.ID), r.State.value
		add(r.Job.value)
	}

	var states struct {
		Jobs map[ID]struct{ State *jobState }
	}
	s.readJSON("cron/jobs-state.json", &states)
	for i, text := range s.readList(jobsFile, "jobs") {
		var stored storedJob
		if s.check(fmt.Sprint(jobsFile, ", job ", i+1), decode(text, &stored)) {
			stored.ID = cmp.Or(stored.ID, stored.JobID, ID(fmt.Sprint("job-", i+1)))
			stored.State = *cmp.Or(states.Jobs[stored.ID].State, &stored.State)
			add(stored)
		}
	}
	return all
}

// readList reads a file that is a list, or holds one under a key.
func (s *State) readList(name, key string) (list []json.RawMessage) {
	var text json.RawMessage
	var object map[string]json.RawMessage
	if !s.readJSON(name, &text) {
		return nil
	}
	if json.Unmarshal(text, &object) == nil {
		if text = object[key]; text == nil {
			s.check(name, fmt.Errorf("it has no %q", key))
			return nil
		}
	}
	s.check(name, decode(text, &list))
	return list
}

func fold(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

func milliseconds(t Time) int64 { return max(t.UnixMilli(), 0) }

func (j storedJob) current() Job {
	p := *cmp.Or(j.Payload, &j.storedPayload)
	job := Job{
		Declared: j.DeclarationKey, Creator: cmp.Or(j.Owner.SessionKey, j.ScheduledToolPolicy.OwnerSessionKey),
		Conditional: j.Trigger != nil, Setting: p.Cwd != "" || p.Input != "" || len(p.Env) > 0,
	}
	job.ID, job.CreatedAtMs, job.UpdatedAtMs = string(j.ID), milliseconds(j.CreatedAtMs), max(milliseconds(j.CreatedAtMs), milliseconds(j.UpdatedAtMs))
	job.State = protocol.CronState{RunningAtMs: milliseconds(j.State.RunningAtMs), LastRunAtMs: milliseconds(j.State.LastRunAtMs), LastRunStatus: cmp.Or(j.State.LastRunStatus, j.State.LastStatus)}
	job.CronSpec = protocol.CronSpec{
		Name: j.Name, Description: j.Description, AgentID: j.AgentID, SessionKey: j.SessionKey, SessionTarget: fold(j.SessionTarget), WakeMode: fold(j.WakeMode),
		Enabled: cmp.Or(j.Enabled, new(true)), DeleteAfterRun: j.DeleteAfterRun, Schedule: j.Schedule.current(j.CreatedAtMs), Payload: p.CronPayload,
	}
	if strings.HasPrefix(job.SessionTarget, "session:") {
		job.SessionTarget = "session:" + strings.TrimSpace(j.SessionTarget)[len("session:"):]
	}
	switch kind := fold(p.Kind); {
	case kind == "agentturn" || kind == "" && p.Message != "":
		job.Payload.Kind = "agentTurn"
	case kind == "systemevent" || kind == "":
		job.Payload.Kind, job.Payload.Text, job.Payload.Command = "systemEvent", cmp.Or(p.Text, p.Message, p.Command), ""
	}

	d := cmp.Or(j.Delivery, &storedDelivery{Channel: cmp.Or(p.Channel, p.Provider), To: p.To, ThreadID: p.ThreadID})
	mode := fold(d.Mode)
	if j.Delivery == nil && p.Deliver != nil && !*p.Deliver {
		mode = "none"
	} else if mode == "" || mode == "deliver" {
		mode = "announce"
	}
	if job.Payload.Kind != "systemEvent" || mode == "webhook" { // OpenClaw announces no system event, where we would send its bare text
		job.Delivery = &protocol.CronDelivery{Mode: mode, Channel: fold(d.Channel), AccountID: d.AccountID, To: string(d.To), ThreadID: string(d.ThreadID)}
	}
	return job
}

func (s storedSchedule) current(created Time) protocol.CronSchedule {
	every, _ := s.EveryMs.Float64() // zero is refused later
	when := protocol.CronSchedule{Kind: fold(s.Kind), At: s.At, Expr: cmp.Or(s.Expr, s.Cron), TZ: s.TZ, EveryMs: int64(every), AnchorMs: cmp.Or(milliseconds(s.AnchorMs), milliseconds(created))}
	if !s.AtMs.IsZero() {
		when.At = s.AtMs.Format(time.RFC3339Nano)
	}
	switch {
	case when.Kind != "":
	case when.At != "":
		when.Kind = "at"
	case when.Expr != "":
		when.Kind = "cron"
	default:
		when.Kind = "every"
	}
	return when
}
