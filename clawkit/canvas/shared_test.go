//go:build unix

package canvas

import (
	"testing"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/store/postgres"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres/postgrestest"
)

func TestAChangeOnAnotherReplicaEndsTheWait(t *testing.T) {
	url := postgrestest.Start(t).Database(t)
	replica := func() *Host {
		db, err := postgres.Open(t.Context(), url, postgres.Options{Patience: time.Minute})
		if err == nil {
			_, err = db.Join(t.Context(), nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		h := &Host{Values: db}
		t.Cleanup(func() { h.Close(); _ = db.Close() })
		return h
	}
	a, b := replica(), replica()
	changed := b.nextChange()
	if err := a.put(t.Context(), "main", nil, link{Name: "list"}, &page{}); err != nil {
		t.Fatal(err)
	}
	select {
	case <-changed:
	case <-time.After(time.Minute):
		t.Error("the other replica never heard of it")
	}
}
