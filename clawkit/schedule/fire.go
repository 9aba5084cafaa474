package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/tool"
)

// late is the delay from which a run counts as a catch-up.
const late = 5 * time.Minute

func (e *entry) nextRun() string { return fmt.Sprintf("%s-%d", e.ID, e.Runs+1) }

// fire hands a run to the bot, in one commit with the job's next time.
func (s *Scheduler) fire(ctx context.Context, old *entry, forced bool) error {
	e, now, due := new(*old), time.Now(), time.UnixMilli(old.State.NextRunAtMs)
	e.Running, e.Runs, e.State.RunningAtMs = &run{ID: old.nextRun(), Forced: forced}, e.Runs+1, now.UnixMilli()
	missed := !forced && now.Sub(due) > late
	if !forced {
		e.State.NextRunAtMs = s.nextAfter(e, now)
	}
	if missed && s.Settings.SkipMissed && e.Schedule.Kind != "at" {
		skipped := eventOf(e, plugin.Result{Ended: now, Error: "It was due while the scheduler was not running."})
		skipped.Status = "skipped"
		return s.conclude(ctx, e, skipped, false)
	}
	errand, err := s.errand(ctx, e, e.Running.ID)
	if err == nil {
		if missed {
			errand.Text += lateness(errand.Work, due.In(s.zone()))
		}
		e.Running.Session = errand.Session
		err = s.hand(ctx, e, errand)
	}
	if ctx.Err() != nil || errors.Is(err, errStale) {
		return cmp.Or(ctx.Err(), err)
	}
	if err != nil { // if it is the store that fails, so does this, and the job stays due
		return s.finish(ctx, e, plugin.Result{Ended: now, Error: err.Error(), Untouched: true})
	}
	if s.keep(e); errand.Work == plugin.Note {
		s.hear(e.resultKey())
	} else {
		s.tell(Event{Action: "started", RunID: e.Running.ID, RunAtMs: now.UnixMilli()}, e)
	}
	return nil
}

func lateness(work plugin.Work, due time.Time) string {
	if work == plugin.Command {
		return ""
	}
	return "\n\n(This was due on " + due.Format("Mon 2 Jan at 15:04 MST") + ".)"
}

// hand gives the bot the errand of a job's run.
func (s *Scheduler) hand(ctx context.Context, e *entry, errand plugin.Errand) error {
	before := e.Revision
	errand.Key = cmp.Or(s.revise(e), "cron\n"+e.Running.ID)
	errand.Result, errand.Values = e.resultKey(), e.values()
	if errand.Work == plugin.Note { // nothing more comes of it, so the run ends with its firing
		errand.Values[errand.Result], _ = json.Marshal(plugin.Result{Ended: time.Now()})
		maps.Copy(errand.Values, pendingNote(errand.Session))
	}
	fresh, err := s.Bot.Run(ctx, errand)
	if err != nil {
		e.Revision = before // so that it counts as failed only if it was not committed after all
	}
	return s.settled(ctx, e.ID, fresh, err)
}

// errand says what a run of the job is.
func (s *Scheduler) errand(ctx context.Context, e *entry, runID string) (errand plugin.Errand, err error) {
	p := e.Payload
	errand = plugin.Errand{
		ID: runID, Origin: fmt.Sprintf("the scheduled job %q", e.Name), Text: textOf(p), Rights: e.Rights,
		Model: p.Model, Thinking: llm.Thinking(p.Thinking), Timeout: time.Duration(p.TimeoutSeconds) * time.Second,
	}
	if p.ToolsAllow != nil {
		only := tool.Rule{Name: "the job's toolsAllow", Allow: p.ToolsAllow}
		if len(p.ToolsAllow) == 0 {
			only.Deny = []string{"*"}
		}
		errand.Rights.Tools = append(slices.Clip(e.Rights.Tools), only)
	}
	home, agent, err := s.Bot.SessionKey(e.AgentID, e.SessionKey)
	if err != nil {
		return errand, err
	}
	key, named := strings.CutPrefix(e.SessionTarget, "session:")
	switch {
	case p.Kind == "command" || e.SessionTarget == "isolated":
		key = "cron:" + e.ID + plugin.RunMark + strings.TrimPrefix(runID, e.ID+"-")
	case !named && e.SessionTarget == "current":
		key = home
	}
	if errand.Session, _, err = s.Bot.SessionKey(agent, key); err != nil {
		return errand, err
	}

	delivery := *cmp.Or(e.Delivery, &Delivery{})
	switch {
	case p.Kind == "command":
		errand.Work = plugin.Command
	case p.Kind == "agentTurn":
	case delivery.Mode == "announce" || delivery.Mode == "webhook":
		errand.Work = plugin.Say
	case e.WakeMode == "next-heartbeat":
		errand.Work = plugin.Note
		return errand, nil
	default: // the agent acts on it as on a heartbeat
		errand.Check, errand.To = true, s.Heartbeat.chatOf(ctx, s.Bot, agent, errand.Session)
	}
	if delivery.Mode != "announce" {
		return errand, nil
	}
	target := plugin.Target{Address: ParseChat(delivery.Channel, delivery.To), Last: delivery.Channel == "last"}
	target.Account, target.Thread = delivery.AccountID, cmp.Or(delivery.ThreadID, target.Thread)
	errand.Echo = home
	if errand.To, err = s.Bot.Chat(ctx, home, target); target.Address == (channel.Address{}) && ctx.Err() == nil {
		err = nil // with no chat at all, the answer goes into the session
	}
	return errand, err
}

// ParseChat reads a chat as OpenClaw writes it, such as "-100123:topic:7" or "channel:C123". The app "last" is none.
func ParseChat(app, to string) (chat channel.Address) {
	if app != "last" {
		chat.Channel = app
	}
	for _, prefix := range []string{app + ":", "channel:", "user:"} {
		to = strings.TrimPrefix(to, prefix)
	}
	chat.Chat, chat.Thread, _ = strings.Cut(to, ":topic:")
	return chat
}
