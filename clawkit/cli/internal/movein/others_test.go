package movein

import (
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/frame"
	"github.com/clawkit-go/openclaw/clawkit/cli/internal/host"
	"github.com/clawkit-go/openclaw/clawkit/config"
	"github.com/clawkit-go/openclaw/clawkit/plugin"
	"github.com/clawkit-go/openclaw/clawkit/schedule"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

type storedJob struct {
	schedule.Job
	Rights plugin.Rights
}

func (h *home) job(id string) (job storedJob) {
	h.Helper()
	h.must(json.Unmarshal([]byte(h.value("cron/job/"+id)), &job))
	return job
}

func TestJobsKeepTheirMeaningAndMakeUpForNoMissedRuns(t *testing.T) {
	h := withFiles(t, twoUsers)
	h.run()
	h.holds(h.value("cron/job/news"), `"delivery":{"mode":"announce","channel":"telegram","to":"101"}`, `"tz":"Europe/Lisbon"`, `"owner":true`)
	h.holds(h.value("cron/job/water"), `"anchorMs":1769936400000`, `"wakeMode":"next-heartbeat"`, `"lastRunStatus":"ok"`, "!delivery")
	h.holds(h.value("cron/job/dentist"), `"nextRunAtMs":4102477200000`)
	h.holds(h.value("cron/job/quiet"), `"expr":"0 9 * * 1"`, `"kind":"agentTurn"`, `"mode":"none"`)
	for _, id := range []string{"news", "water", "quiet"} {
		if next := h.job(id).State.NextRunAtMs; next < time.Now().Add(-time.Minute).UnixMilli() {
			t.Errorf("%s is due at %d", id, next)
		}
	}
}

func TestJobsThatMustNotRunAsTheyAre(t *testing.T) {
	h := newHome(t, twoUsers)
	at := func(ago time.Duration) string {
		return fmt.Sprintf(`text: "x", schedule: { at: %q }`, time.Now().Add(-ago).Format(time.RFC3339))
	}
	const daily = `message: "x", schedule: "0 9 * * *"`
	h.write("cron/jobs.json", `[ // as a person might edit it
		{ id: "late1", `+at(time.Hour)+` }, { id: "late2", `+at(2*time.Hour)+` }, { id: "stale", `+at(48*time.Hour)+` },
		{ id: "begun", state: { runningAtMs: `+fmt.Sprint(time.Now().UnixMilli())+` }, `+at(time.Hour)+` },
		{ id: "orphan", agentId: "gone", `+daily+` }, { id: "watch", trigger: { script: "x" }, `+daily+` },
		{ id: "stream", text: "x", schedule: { kind: "stream" } }, { id: "elsewhere", payload: { kind: "command", argv: ["rm", "x"], cwd: "/x" }, schedule: "0 9 * * *" },
		{ id: "guest", owner: { sessionKey: "agent:main:telegram:direct:102" }, `+daily+` }, { id: "own", sessionKey: "agent:main:telegram:dm:101", `+daily+` },
		{ id: "group", sessionKey: "agent:main:telegram:group:-1", `+daily+` },
	]`)
	h.run("8 jobs", `"stale" is off`, `"late1" was due`, "no agent gone", `"watch": a script`, `"stream": the job is not valid`, `"elsewhere": its command`)
	first, second := h.job("late1").State.NextRunAtMs, h.job("late2").State.NextRunAtMs
	if first < time.Now().UnixMilli() || second-first != time.Minute.Milliseconds() {
		t.Errorf("overdue jobs run at %d and %d", first, second)
	}
	for _, id := range []string{"stale", "begun", "orphan"} {
		h.holds(h.value("cron/job/"+id), `"enabled":false`, "!nextRunAtMs", "!runningAtMs")
	}
	h.holds(h.value("cron/job/guest"), `"rights":{"sender":"telegram:102"}`)
	h.holds(h.value("cron/job/own"), `"rights":{"owner":true}`)
	h.holds(h.value("cron/job/group"), `"rights":{"owner":true,"shared":true}`)
}

func TestWhatWasTakenBackHereStaysGone(t *testing.T) {
	h := withFiles(t, twoUsers)
	h.run()
	sum := sha256.Sum256([]byte("node-token"))
	h.holds(h.value("gateway.devices"), base64.StdEncoding.EncodeToString(sum[:]), "camera.list", "!node-token", "!operator")
	h.holds(h.value("exec/allowed/main"), "/bin/tool", "!rg")
	keys := []string{"gateway.devices", "exec/allowed/main", "cron/job/news"}
	for _, key := range keys {
		h.must(h.db.SetValue(t.Context(), key, nil))
	}
	h.must(h.db.DeletePairing(t.Context(), store.Sender{Channel: "telegram", Account: "default", ID: "999"}))
	h.run("nothing new")
	paired, _ := h.db.Pairings(t.Context())
	if len(paired) != 1 || paired[0].ID != "998" || paired[0].Owner || slices.ContainsFunc(keys, func(key string) bool { return h.value(key) != "" }) {
		t.Errorf("something came back; the pairings are %+v", paired)
	}
}

func TestOnlyASoleSenderBecomesTheOwner(t *testing.T) {
	for _, c := range []struct {
		allowFrom, paired string
		owners            int
	}{{"", `"tg:101"`, 1}, {"", "101, 102", 0}, {"102", "101", 0}, {`"*"`, "101", 0}, {"", `"*"`, 0}} {
		h := newHome(t, `channels: { telegram: { botToken: "1:x", allowFrom: [`+c.allowFrom+`] } }`)
		h.write("credentials/telegram-default-allowFrom.json", `{"allowFrom": [`+c.paired+`]}`)
		h.writeMain(event("1", "101", "hello"))
		h.run()
		paired, _ := h.db.Pairings(t.Context())
		if owners := slices.DeleteFunc(paired, func(p store.Pairing) bool { return !p.Owner }); len(owners) != c.owners {
			t.Errorf("%+v: the owners are %+v", c, owners)
		}
		if own := h.shown("agent:main:telegram:direct:101"); len(own) != 1-c.owners {
			t.Errorf("%+v: as a guest, the sender has %q", c, own)
		}
	}
}

func TestOnlyDefaultsThatThisUserMeetsAreListed(t *testing.T) {
	newHome(t, twoUsers).run("session.dmScope main", "tools.exec.mode full", "tools.fs.workspaceOnly false", "heartbeat.prompt", "timeoutSeconds 172800", "!Nobody in chat", "!In a group")
	newHome(t, `channels: { telegram: { botToken: "1:x", allowFrom: [101] } }, tools: { deny: ["exec"], fs: { workspaceOnly: true } },
		agents: { defaults: { timeoutSeconds: 60, heartbeat: { every: "0m" } } }`).run("!Guests", "!Commands", "!File tools", "!heartbeat", "!30 minutes", "Session tools")
}

func TestWhatOpenClawsApprovalsForbidStaysForbidden(t *testing.T) {
	h := withFiles(t, twoUsers+`tools: { exec: { mode: "full" } }`)
	h.run("As strict as before", "runs only allowed commands", "import --lift-exec-policy")
	cfg := &config.Config{Paths: config.Paths{StateDir: h.path("")}}
	holds := func(main, work store.Exec) {
		t.Helper()
		if p, err := host.KeepExecPolicy(t.Context(), cfg, h.db); err != nil || p.Of("main") != main || p.Of("work") != work {
			t.Errorf("the policy is %+v, %v", p, err)
		}
	}
	none, deny, ask := store.Exec{}, store.Exec{Security: "deny"}, store.Exec{Ask: "always"}
	h.write("exec-approvals.json", `{ defaults: { security: "Deny" }, agents: { Work: { security: "full" }, default: { allowlist: ["~/bin/tool"] } } }`)
	holds(deny, none)
	h.must(os.Remove(h.path("exec-approvals.json")))
	holds(deny, none)
	h.write("exec-approvals.json", `{ defaults: { security: "fu`)
	holds(store.Exec{Security: "deny", Ask: "always"}, ask)

	const asking = `{ agents: { "*": { ask: "always" }, default: { ask: "off" } } }`
	h.write("exec-approvals.json", asking)
	holds(none, ask)
	h.must(liftExecPolicy(t.Context(), &host.Host{Process: frame.Process{Stdout: io.Discard}}, cfg, h.db))
	h.write("exec-approvals.json", asking+"\n")
	holds(none, none)

	h.db = store.NewMemory()
	h.write("exec-approvals.json", `{ defaults: { security: "deny" }, agents: { main: { allowlist: ["~/bin/tool"] } } }`)
	h.run("runs no command", "!1 exec approval")
}

func TestOnlyTheVeryMessageThatOpenClawHandledGoesUnanswered(t *testing.T) {
	h, handled := newHome(t, twoUsers), time.Now().Add(-time.Hour)
	if Answered(t.Context(), h.db) != nil {
		t.Error("messages are checked with nothing imported")
	}
	h.write("state/openclaw.sqlite", "")
	db, err := sql.Open("sqlite", h.path("state/openclaw.sqlite"))
	h.must(err)
	_, err = db.ExecContext(t.Context(), `CREATE TABLE plugin_state_entries AS SELECT 'telegram-message-dispatch-dedupe' plugin_id, column2 created_at,
		json_object('key', '["account","default","bot","1","message","101",' || column1 || ']') value_json FROM (VALUES (7, ?1), (6, ?1 - 86400000))`, handled.UnixMilli())
	h.must(errors.Join(err, db.Close()))
	h.run()
	answered, earlier := Answered(t.Context(), h.db), handled.Add(-48*time.Hour)
	for i, c := range []struct {
		account, chat, id string
		sent              time.Time
	}{
		{"default", "101", "1:7", handled.Truncate(time.Second)}, {"default", "101", "1:7", handled.Add(time.Second)}, {"default", "101", "2:7", earlier},
		{"default", "102", "1:7", earlier}, {"other", "101", "1:7", earlier}, {"default", "101", "1:6", earlier},
	} {
		if got := answered(channel.Inbound{From: channel.Address{Channel: "telegram", Account: c.account, Chat: c.chat}, EventID: c.id, Time: c.sent}); got != (i == 0) {
			t.Errorf("%+v counts as answered: %v", c, got)
		}
	}
}
