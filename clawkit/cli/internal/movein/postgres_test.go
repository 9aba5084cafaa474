//go:build unix

package movein

import (
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/store/postgres"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres/postgrestest"
)

func TestIntoPostgreSQL(t *testing.T) {
	h := withFiles(t, twoUsers)
	db, err := postgres.Open(t.Context(), postgrestest.Start(t).Database(t), postgres.Options{})
	h.must(err)
	defer db.Close()
	h.db = db
	h.write(mainFile, h.read(mainFile)+event("nul", "101", "a \x00 in a text"))
	h.chat(mainKey, said("ours"))
	h.run("3 sessions, 17 messages, 2 compactions, 4 jobs, 2 paired senders, 1 device")
	h.run("nothing new")
	h.shows(mainKey, append(ownersPart(), "a \x00 in a text", "ours")...)
}
