//go:build unix

package main

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/provider/openai/openaitest"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

func TestJobsFromTheTerminalRunAcrossAKill(t *testing.T) {
	h := newHome(t, echo)
	h.env = append(h.env, "PATH="+os.Getenv("PATH"), "TZ=Asia/Tokyo")
	h.configure("allowFrom: [7]", "")
	g := h.gateway()
	h.logs(g, running, 1)
	h.run("cron list", "", 0, "no jobs")
	h.run("cron add --at 2s --remind Tea", "", 0, "Next", "JST")
	g.kill()
	h.logs(h.gateway(), running, 1)
	h.next("Tea")

	h.run("cron add --name news --cron @daily --tz Europe/Lisbon --message headlines", "", 0, "Then")
	h.run("cron run news --wait", "", 0, "ok", "re:headlines")
	h.next("re:headlines")
	h.run("cron edit news --command pwd", "", 0, "command: pwd")
	h.run("cron run news", "", 0, "Started")
	h.next("workspace")
	h.run("cron edit news --system-event knock", "", 0)
	h.run("cron run news", "", 0)
	h.next("re:knock")
	h.run("cron add --name broken --every 1d --command false", "", 0)
	h.run("cron run broken --wait", "", 1, "exit code 1")
	h.run("cron disable news", "", 0, "it is off")
	h.run("cron list --all", "", 0, "news", "off", "every 24h")
	h.run("cron runs", "", 0, "Tea", "re:headlines")
	h.run("cron rm news", "", 0, "Removed")
	h.run("cron rm news", "", 1, "no job")
	h.run("cron add --at 2001-01-01 --remind x", "", 1, "has passed")
	h.run("cron add --at 1h --every 1h --remind x", "", 2, "only one")
	h.run("cron add --every 1d --tz Asia/Tokyo --remind x", "", 2, "use --cron")
	h.run("system event --mode now --text doorbell", "", 0)
	h.next("re:doorbell")
}

func TestHeartbeatBootWebhookAndSessionMemoryFollowTheConfig(t *testing.T) {
	h := newHome(t, func(req openaitest.Request) openaitest.Reply {
		if last := req.Last(); strings.Contains(last.Content, "Say that you are up") {
			return openaitest.Reply{Calls: []openaitest.Call{{Name: "message", Args: `{"action":"send","message":"I am up."}`}}}
		}
		return echo(req)
	})
	const hooks = `hooks: { enabled: true, token: "hook-token", mappings: [{ match: { path: "ci" }, messageTemplate: "Build {{id}}", channel: "telegram", to: 7 }],
		internal: { entries: { "boot-md": { enabled: true }, "session-memory": { enabled: true } } } },`
	h.configure("allowFrom: [7]", hooks)
	h.write("workspace/BOOT.md", "\ufeffSay that you are up.\r\n")
	h.write("workspace/BOOTSTRAP.md", "Meet your owner.")
	g := h.gateway()
	h.next("I am up.")

	h.http("POST", "/hooks/ci", h.token(), `{"id":41}`, "401")
	h.http("POST", "/hooks/ci", "hook-token", `{"id":41}`, "200", "runId")
	h.next("re:")
	if !slices.ContainsFunc(h.model.Requests(), func(r openaitest.Request) bool { return strings.Contains(r.Last().Content, "Build 41") }) {
		t.Error("the webhook's message has not reached the model") // the last call may be that of BOOT.md
	}

	h.ask(7, "I like plums", "re:plums")
	h.ask(7, "/new", "new conversation")
	for notes := ""; !strings.Contains(notes, "- user: I like plums\n- assistant: re:plums"); backoff.Sleep(h.ctx, 5*time.Millisecond) {
		text, _ := os.ReadFile(h.path("workspace/memory/" + time.Now().Format(time.DateOnly) + ".md"))
		_, err := os.Stat(h.path("workspace/BOOTSTRAP.md.done"))
		if h.must(h.ctx.Err()); err == nil {
			notes = string(text)
		}
	}

	h.must(g.Process.Signal(syscall.SIGTERM))
	h.must(g.Wait())
	h.configure("allowFrom: [7]", hooks+`agents: { defaults: { heartbeat: { every: "1s" } } }`)
	h.gateway()
	h.next("I am up.")
	h.write("workspace/HEARTBEAT.md", "- check the oven")
	h.next("re:oven")
	for _, method := range []string{"status", "health"} {
		h.run("gateway call "+method, "", 0, `"every": "1s"`, `"target": "owner"`)
	}
}
