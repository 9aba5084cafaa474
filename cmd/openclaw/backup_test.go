//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/provider/openai/openaitest"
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
	kept := []string{".env", "../work/MEMORY.md", "agents/main/agent/auth-profiles.json", "clawkit/channels/whatsapp/default/key", "clawkit/plugin-data/p/data", "clawkit/media/main/photo"}
	dropped := []string{"../.env", "state/openclaw.sqlite", "clawkit/tools/shell/main/cache"}
	for _, name := range slices.Concat(kept, dropped) {
		h.write(name, "\n")
	}
	h.write("agents/main/agent/auth-profiles.json", "{}")
	g := h.gateway()
	h.ask(42, "before", "before")
	archive := filepath.Join(t.TempDir(), "b.tar.gz")
	h.run("backup create --output work", "", 2, "elsewhere")
	h.run("backup create --verify --output "+archive, "", 0, archive, "is whole")
	h.ask(42, "after", "before after")
	h.run("backup restore --yes "+archive, "", 1, "already running")
	g.kill()
	h.run("backup restore "+archive, "", 1, "replace  the database", "keep     "+h.path("clawkit/channels/whatsapp/default"), "--yes")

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
