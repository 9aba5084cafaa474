//go:build unix

package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store/postgres/postgrestest"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

const sharedToken = "gateway-token-0123456789abcdef"

// replica is another machine with the same config, app and model.
func (h *home) replica() *home {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	h.must(err)
	defer free.Close()
	other := *h
	other.dir, other.port = h.TempDir(), free.Addr().(*net.TCPAddr).Port
	other.env = append(slices.Clone(h.env), "HOME="+other.dir, fmt.Sprint("OPENCLAW_GATEWAY_PORT=", other.port))
	config, err := os.ReadFile(h.path("openclaw.json"))
	h.must(err)
	other.write("openclaw.json", string(config))
	return &other
}

// allow replaces the usual minute, which several gateways and a database can outlast on a busy machine.
func (h *home) allow(limit time.Duration) {
	ctx, cancel := context.WithTimeout(h.Context(), limit)
	h.ctx = ctx
	h.Cleanup(cancel)
}

func TestFromSQLiteToTwoReplicasAndBack(t *testing.T) {
	h := newHome(t, recall)
	h.allow(4 * time.Minute)
	url := postgrestest.Start(t).Database(t)
	h.env = append(h.env, "PATH="+os.Getenv("PATH"), "THE_DB="+url, "PGPASSWORD="+postgrestest.Password)
	const root = `gateway: { auth: { token: "` + sharedToken + `" } }, commands: { bash: true }, tools: { exec: { mode: "full" } },`
	h.configure("allowFrom: [7]", root)
	g := h.gateway()
	h.ask(7, "one", "one")
	h.run("cron add --name daily --every 1d --remind Tea", "", 0)
	h.must(g.Process.Signal(syscall.SIGTERM))
	h.must(g.Wait())
	first, second := filepath.Join(t.TempDir(), "1.tar.gz"), filepath.Join(t.TempDir(), "2.tar.gz")
	h.run("backup create --output "+first, "", 0)
	h.configure("allowFrom: [7]", root+`database: { url: "${THE_DB}" },`)
	h.run("backup restore --only-database --yes "+first, "", 0, "Restored")

	other := h.replica()
	g = h.gateway()
	h.logs(g, "holds an account", 1)
	standby := other.gateway()
	h.logs(standby, running, 1)
	h.holds(g.log.String(), "this file is not used")
	h.ask(7, "two", "one two")
	shown := h.ask(7, "/bash env", "PATH=") + other.run("cron list", "", 0, "daily") + other.run("channels status", "", 0, "telegram")
	other.awaitReady()
	c := other.dial(sharedToken)
	other.rpc(c, "agent", `{"message":"over","idempotencyKey":"k","sessionKey":"main"}`, "one two", "over")
	config, err := c.RawFinal(h.ctx, "config.get", nil)
	h.must(err)
	shown += string(config)
	other.replica().run("backup restore --only-database --yes "+first, "", 1, "stop it first")

	h.must(g.Process.Signal(syscall.SIGTERM))
	h.must(g.Wait())
	other.run("backup create --verify --output "+second, "", 0, "is whole")
	h.ask(7, "three", "one two", "three")
	h.must(standby.Process.Signal(syscall.SIGTERM))
	h.must(standby.Wait())

	fresh := other.replica()
	fresh.configure("allowFrom: [7]", root)
	fresh.run("backup restore --only-database "+second, "", 0, "Restored")
	fresh.gateway()
	if answer := fresh.ask(7, "four", "one two", "four"); strings.Contains(answer, "three") {
		t.Errorf("the archive has what came after it: %s", answer)
	}
	other.run("backup restore --yes "+second, "", 0, "What was replaced")
	aside, _ := filepath.Glob(other.path("clawkit/backups/before-restore-*/database.tar.gz"))
	other.run("backup verify "+strings.Join(aside, " "), "", 0, "is whole")

	other.configure("allowFrom: [7]", root+fmt.Sprintf(`database: { url: %q },`, url))
	shown += other.run("config get database", "", 0, "REDACTED") + g.log.String() + standby.log.String()
	if strings.Contains(shown, postgrestest.Password) {
		t.Errorf("the password is in:\n%s", shown)
	}
}

func TestAReplicaIsReadyWhileItHasItsDatabase(t *testing.T) {
	h := newHome(t, echo)
	h.allow(4 * time.Minute)
	server := postgrestest.Start(t)
	h.configure(`botToken: "${UNSET}"`, fmt.Sprintf(`database: { url: %q },`, server.Database(t)))
	g := h.gateway()
	h.logs(g, running, 1)
	h.awaitReady()
	server.Stop()
	h.http("GET", "/readyz", "", "", "503", "database")
	server.Resume()
	h.awaitReady()
}

// awaitReady asks until it is, as a database that is slow for a second counts as away.
func (h *home) awaitReady() {
	for h.Helper(); ; {
		res, err := http.Get(fmt.Sprint("http://127.0.0.1:", h.port, "/readyz"))
		h.must(err)
		if h.must(res.Body.Close()); res.StatusCode == http.StatusOK {
			return
		} else if !backoff.Sleep(h.ctx, 50*time.Millisecond) {
			h.Fatalf("/readyz stays at %d", res.StatusCode)
		}
	}
}
