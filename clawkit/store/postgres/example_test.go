package postgres_test

import (
	"context"
	"fmt"

	"github.com/clawkit-go/openclaw/clawkit/store/postgres"
)

// Each process opens the same database, and gives it to its clawkit.Bot as the Store.
func Example() {
	db, err := postgres.Open(context.Background(), "db.example.com", postgres.Options{})
	if err != nil {
		fmt.Printf("%.84s\n", err)
		return
	}
	defer db.Close()
	// Output: the PostgreSQL URL cannot be used; write postgres://user:password@host:5432/database
}
