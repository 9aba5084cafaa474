package config_test

import (
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/config"
)

func TestSlipDoesNotLeaveAReplicaOnItsOwnState(t *testing.T) {
	for text, want := range map[string]string{
		`databse: {url: "postgres://h/d"}`:  `"database"`,
		`database: {uri: "postgres://h/d"}`: "url",
		`database: {url: " "}`:              "names no database",
		`database: "postgres://h/d"`:        "an object",
	} {
		_, err := config.Load(t.Context(), world(t, files{"openclaw.json": "{" + text + "}"}))
		mentions(t, err, want)
	}
	_, err := load(t, `{database: {url: "${DB}"}}`).Database.URL(t.Context())
	mentions(t, err, "DB")
	expect(t, "true", load(t, `{}`).Database.URL == nil)
}
