//go:build unix

package main

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/clawkit-go/openclaw/clawkit/channel/telegram/telegramtest"
)

// leaveOpenClaw writes the databases of a real OpenClaw. As it leaves them, one has all its rows in its log.
func (h *home) leaveOpenClaw() {
	for dump, name := range map[string]string{"state.sql": "state/openclaw.sqlite", "agent.sql": "agents/main/agent/openclaw-agent.sqlite"} {
		text, err := os.ReadFile("testdata/openclaw-2026.9.6/" + dump)
		h.must(err)
		live := filepath.Join(h.TempDir(), "db")
		db, err := sql.Open("sqlite", live)
		h.must(err)
		// It is our fake's bot, and its last message has just been handled.
		today := strings.NewReplacer("7000000001", fmt.Sprint(telegramtest.BotID), ",1799084099318,", fmt.Sprint(",", time.Now().UnixMilli(), ","))
		_, err = db.ExecContext(h.ctx, "PRAGMA journal_mode = WAL; BEGIN;"+today.Replace(string(text))+"COMMIT")
		h.must(err)
		if dump == "agent.sql" {
			h.must(db.Close())
		}
		for _, end := range []string{"", "-wal", "-shm"} {
			if data, err := os.ReadFile(live + end); err == nil {
				h.write(name+end, string(data))
			}
		}
		h.must(db.Close())
	}
	h.configure(`allowFrom: [101, 102], groups: { "*": {} }`, `commands: { ownerAllowFrom: ["telegram:101"] }, auth: { profiles: { "anthropic:manual": { mode: "api_key" } } },
		agents: { defaults: { model: "fake/one" } },`)
}

// theirs describes each file that is not ours.
func (h *home) theirs() (all string) {
	h.must(filepath.WalkDir(h.path(""), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "clawkit" {
			return cmp.Or(err, fs.SkipDir)
		}
		if info, _ := entry.Info(); !entry.IsDir() {
			data, _ := os.ReadFile(name)
			all += fmt.Sprintf("%s %v %x\n", name, info.ModTime(), sha256.Sum256(data))
		}
		return nil
	}))
	return all
}

// heard checks the model's last request for each part, or for its absence if it starts with "!".
func (h *home) heard(parts ...string) {
	h.Helper()
	all := h.model.Requests()
	body := string(all[len(all)-1].Body)
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(body, part) == absent {
			h.Errorf("want %q to be there: %v, in:\n%s", part, !absent, body)
		}
	}
}

func TestAfterMovingInTheAssistantStillKnowsEveryone(t *testing.T) {
	const waiting, took = "waiting to be imported", "4 sessions, 46 messages, 1 compaction, 1 auth profile, 3 jobs, 1 heartbeat checklist, 1 paired sender"
	h := newHome(t, echo)
	h.run("import", "", 1, "has stored nothing")
	began := time.Now()
	h.leaveOpenClaw()
	before := h.theirs()
	h.run("import --dry-run", "", 0, "Nothing was written", took)
	if _, err := os.Stat(h.path("clawkit")); err == nil {
		t.Error("the dry run made our directory")
	}
	g := h.gateway()
	h.logs(g, waiting, 1)
	h.run("gateway call setup.status", "", 0, "openclaw import")
	h.run("backup create", "", 0, "not in it")
	h.ask(101, "I have moved", "re:moved")
	h.run("import", "", 1, "gateway stop")
	h.run("import --dry-run", "", 0, took)
	g.kill()

	report := h.run("import", "", 0, took, "1 device", "Memory Dreaming")
	h.run("import --json", "", 0, `"taken": {}`)
	if after := h.theirs(); after != before || strings.Contains(report, "sk-ant") {
		t.Errorf("OpenClaw's files were\n%s\nand are\n%s\nafter\n%s", before, after, report)
	}
	h.run("models status", "", 0)
	h.run("models auth list", "", 0, "anthropic:manual")

	answered := telegramtest.Direct(101, "OpenClaw has answered this")
	answered["message_id"], answered["date"] = 1072, began.Unix()
	h.telegram.Push(answered)
	g = h.gateway()
	h.ask(101, "what do you know", "re:know")
	h.heard("cat is called Miso", "sister is called Ana", "under the blue pot", "water the tomatoes", "I have moved", "!My cat", "!birthday", "!has answered this")
	h.ask(102, "and of me", "re:me")
	h.heard("bike is red", "birthday is in May", "!Miso", "!blue pot", "!bees")
	h.ask(999, "still paired", "re:paired")
	h.heard("I keep bees")
	h.telegram.Push(telegramtest.Group(-1001234567890, 101, "@"+telegramtest.Username+" and here"))
	h.next("re:here")
	h.heard("peas on Monday", "!beans")
	h.run("devices list", "", 0, "shed")
	h.run("cron list", "", 0, "water", "dentist")
	h.run("cron run briefing --wait", "", 0, "re:news")
	h.next("re:news")
	if strings.Contains(g.log.String(), waiting) || len(h.model.Refusals()) > 0 {
		t.Errorf("the import still waits, or the model refused: %q", h.model.Refusals())
	}

	h.run("config set agents.defaults.heartbeat.every 1s", "", 0)
	h.next("re:temperature")
	h.write("workspace/HEARTBEAT.md", "- Feed the cat")
	for !strings.Contains(h.next(), "re:cat") {
	}
}

func TestStartThatLacksAKeyOfOpenClawsNamesTheImport(t *testing.T) {
	h := newHome(t, echo)
	h.leaveOpenClaw()
	h.configure(`allowFrom: [101]`, `agents: { defaults: { model: "anthropic/claude-haiku-4-5" } },`)
	h.run("gateway", "", 78, "ANTHROPIC_API_KEY", "openclaw import")
	h.run("doctor", "", 1, "openclaw import")
}

func TestCommandsStayLockedDownWithNoImport(t *testing.T) {
	h := newHandyHome(t, handy, `agents: { defaults: { model: "fake/one" } }, tools: { exec: { mode: "full" } },`)
	h.write("exec-approvals.json", `{"defaults": {"security": "deny"}}`)
	h.run("tools explain exec", "", 1, "runs no command", "--lift-exec-policy")
	for _, policy := range []string{`"security": "allowlist"`, `"ask": "always"`} {
		h.write("exec-approvals.json", `{"defaults": {`+policy+`}}`)
		g := h.gateway()
		_, id := h.request(7, "file")
		h.telegram.Push(telegramtest.Direct(7, "/approve "+id+" deny"))
		for !strings.Contains(h.next(), "got:") {
		}
		h.must(errors.Join(g.Process.Signal(syscall.SIGTERM), g.Wait()))
	}
	h.ran("file", 0)
	h.run("import --lift-exec-policy", "", 0)
	h.gateway()
	h.telegram.Push(telegramtest.Direct(7, "make file"))
	for !strings.Contains(h.next(), "got:") {
	}
	h.ran("file", 1)
}

func TestEachSettingThatTheImportNamesIsTaken(t *testing.T) {
	h := newHome(t, echo)
	h.leaveOpenClaw()
	patch := strings.NewReplacer("<channel>", "telegram", "<id>", "102", "<port>", "3000", "<", "", ">", "", "'", "")
	settings := regexp.MustCompile(`(?m)openclaw (config set .*)$`).FindAllStringSubmatch(h.run("import", "", 0), -1)
	for _, setting := range settings {
		h.run(patch.Replace(setting[1]), "", 0)
	}
	h.run("tools explain exec --guest telegram:102", "", 0, "yes")
	if out := h.run("config validate", "", 0); len(settings) < 9 || strings.Contains(out, "no effect") || strings.Contains(out, "unknown") {
		t.Errorf("after %d settings: %s", len(settings), out)
	}
	if again := h.run("import", "", 0); strings.Count(again, "config set") > 1 { // no one setting gives commands all keys
		t.Errorf("what has been set is still listed:\n%s", again)
	}
}

func TestFirstStartInATerminalOffersTheImportOnce(t *testing.T) {
	for answer, want := range map[string]string{"\r": "Imported 4 sessions", "n\r": "To do it later"} {
		t.Run(want, func(t *testing.T) {
			h := newHome(t, echo)
			h.leaveOpenClaw()
			for _, asks := range []bool{true, false} {
				g := &gateway{Cmd: h.command("gateway")}
				tty, err := pty.Start(g.Cmd)
				h.must(err)
				h.Cleanup(func() { g.kill(); _ = tty.Close() })
				go func() { _, _ = io.Copy(&g.log, tty) }()
				if asks {
					h.logs(g, "Import them now?", 1)
					h.logs(g, "> ", 1)
					fmt.Fprint(tty, answer)
					h.logs(g, want, 1)
				}
				h.logs(g, running, 1)
				g.kill()
			}
		})
	}
}
