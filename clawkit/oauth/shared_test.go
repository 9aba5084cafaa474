//go:build unix

package oauth_test

import (
	"sync"
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/oauth"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres/postgrestest"
)

func TestReplicasUseARefreshTokenOnce(t *testing.T) {
	db, err := postgres.Open(t.Context(), postgrestest.Start(t).Database(t), postgres.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	p := newProvider(t)
	p.values = db
	logins := []*oauth.Login{p.login(time.Hour), p.login(time.Hour), p.login(-time.Hour), p.login(-time.Hour)}
	if got := p.ask(t.Context(), logins[0]); got != "a0" { // it now knows the first token
		t.Fatal(got)
	}
	for _, together := range [][]*oauth.Login{logins[2:], logins[:2]} {
		var asking sync.WaitGroup
		for _, login := range together {
			asking.Go(func() {
				if got := p.ask(t.Context(), login); got != "a1" {
					t.Error(got)
				}
			})
		}
		asking.Wait()
	}
}
