//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/provider/openai/openaitest"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres/postgrestest"
)

// recall answers with all that the user has said in the session.
func recall(req openaitest.Request) (reply openaitest.Reply) {
	for _, message := range req.Messages {
		if words := strings.Fields(message.Content); message.Role == "user" {
			reply.Text += words[len(words)-1] + " "
		}
	}
	return reply
}

func TestBackupTakenWhileServingGoesOnInAnotherHome(t *testing.T) {
	h := newHome(t, recall)
	h.configure(`allowFrom: [42]`, `agents: { $include: "./agents.json5" },`)
	h.write("agents.json5", fmt.Sprintf(`{ defaults: { model: "fake/one", workspace: %q } }`, filepath.Join(h.dir, "work")))
	kept := []string{".env", "../work/MEMORY.md", "agents/main/agent/auth-profiles.json", "clawkit/channels/whatsapp/default/key", "clawkit/auth/main.json", "clawkit/plugin-data/p/data", "clawkit/media/main/photo"}
	dropped := []string{"../.env", "state/openclaw.sqlite", "clawkit/tools/shell/main/cache"}
	for _, name := range slices.Concat(kept, dropped) {
		h.write(name, "\n")
	}
	h.write("agents/main/agent/auth-profiles.json", "{}")
	h.write("clawkit/auth/main.json", "{}")
	g := h.gateway()
	h.ask(42, "before", "before")
	archive := filepath.Join(t.TempDir(), "b.tar.gz")
	h.run("backup create --output work", "", 2, "elsewhere")
	h.run("backup create --verify --output "+archive, "", 0, archive, "is whole")
	h.ask(42, "after", "before after")
	h.run("backup restore --yes "+archive, "", 1, "already running")
	g.kill()
	h.run("backup restore "+archive, "", 1, "replace  the database", "keep     "+h.path("clawkit/channels/whatsapp/default"), "keep     "+h.path("clawkit/auth/main.json"), "--yes")

	old := h.dir
	h.dir = t.TempDir()
	h.env = append(h.env, "HOME="+h.dir)
	h.must(os.RemoveAll(old))
	h.run("backup create", "", 1, "nothing to back up")
	h.run("backup restore "+archive, "", 1, "add      "+filepath.Join(h.dir, "work"), "--yes") // which is outside the state directory
	h.run("backup restore --yes "+archive, "", 0, "Restored")
	for _, name := range slices.Concat(kept, dropped) {
		if _, err := os.Stat(h.path(name)); (err == nil) != slices.Contains(kept, name) {
			t.Errorf("%s: %v", name, err)
		}
	}
	h.run("config get agents.defaults.workspace", "", 0, filepath.Join(h.dir, "work"))

	// A database and a config that are both ruined are no obstacle, and are not lost.
	h.write("clawkit/state.db", "ruined")
	h.write("openclaw.json", "{ruined")
	h.run("backup restore --yes "+archive, "", 0, "What was replaced is in")
	aside, _ := filepath.Glob(h.path("clawkit/backups/before-restore-*/state.db"))
	if text, _ := os.ReadFile(strings.Join(aside, "")); string(text) != "ruined" {
		t.Errorf("%v holds %q", aside, text)
	}
	h.run("agent --local --agent main --message again", "", 0, "before again")
}

func TestBackupIsTheWayToPostgreSQLAndBack(t *testing.T) {
	h := newHome(t, recall)
	h.configure(`allowFrom: [42]`, `agents: { defaults: { model: "fake/one" } },`)
	h.run("agent --local --agent main --message sqlite", "", 0, "sqlite")
	h.run("backup create --output one.tar.gz", "", 0)
	h.run("config set database.url "+postgrestest.Start(t).Database(t), "", 0)
	h.run("backup restore --yes one.tar.gz", "", 0, "The config here stays", "PostgreSQL")
	h.must(os.Remove(h.path("clawkit/state.db")))
	g := h.gateway()
	h.ask(42, "postgres", "sqlite postgres")
	h.run("backup create --output two.tar.gz", "", 0)

	// Another machine learns of the database from the archive, and finds a gateway on it.
	h.run("--profile other backup restore two.tar.gz", "", 1, "not empty", "--yes")
	h.run("--profile other backup restore --yes two.tar.gz", "", 1, "a gateway is running on this database")
	if _, err := os.Stat(h.path("../.openclaw-other/openclaw.json")); err == nil {
		t.Error("a restore that was refused left its config")
	}
	h.ask(42, "later", "sqlite postgres later")
	h.must(errors.Join(g.Process.Signal(syscall.SIGTERM), g.Wait()))

	h.run("backup restore --only-database --yes two.tar.gz", "", 0, "What was replaced")
	h.run("agent --local --agent main --message again", "", 0, "sqlite postgres again")
	saved, _ := filepath.Glob(h.path("clawkit/backups/*/database.tar.gz"))
	h.run("config unset database", "", 0)
	h.run("backup restore "+strings.Join(saved, " "), "", 0)
	h.run("agent --local --agent main --message back", "", 0, "sqlite postgres later back")
}
