//go:build unix

package postgrestest_test

import (
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/store/postgres"
	"github.com/clawkit-go/openclaw/clawkit/store/postgres/postgrestest"
)

// One server can give each of a test's parts a database of its own.
func Example() {
	test := func(t *testing.T) {
		db, err := postgres.Open(t.Context(), postgrestest.Start(t).Database(t), postgres.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
	}
	_ = test
}
