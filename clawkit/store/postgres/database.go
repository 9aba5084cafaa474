package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/puddle/v2"

	"github.com/clawkit-go/openclaw/clawkit/store"
	"github.com/clawkit-go/openclaw/internal/backoff"
)

const (
	connectTimeout = 5 * time.Second
	queryTimeout   = 30 * time.Second
	// outage is how long a query waits for a server that is away, so that a restart fails no run.
	outage     = 20 * time.Second
	retryPause = 100 * time.Millisecond
	// appPrefix and a replica's name are how its connections are told apart.
	appPrefix = "clawkit "
)

// database is a pool of pgconn's connections. The layers of pgx above that would only add to the binary.
type database struct {
	config *pgconn.Config
	pool   *puddle.Pool[*connection]
	broken func() // hears of each connection that is lost
}

type connection struct {
	*pgconn.PgConn
	statements map[string]*pgconn.StatementDescription
}

func newDatabase(url, replica string, size int, broken func()) (*database, error) {
	config, err := pgconn.ParseConfig(url)
	// pgconn's error quotes the URL, and an @ further on is the end of a password that was not escaped.
	if err != nil || !strings.Contains(url, "://") || strings.Contains(config.Host+config.Database, "@") {
		return nil, errors.New("the PostgreSQL URL cannot be used; write postgres://user:password@host:5432/database, " +
			"with %-escapes for any of @ : / ? # % in the password, and check its options and the files that they name")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	maps.Copy(config.RuntimeParams, map[string]string{
		"application_name": appPrefix + replica, "search_path": "clawkit", "default_transaction_isolation": "read committed",
		// A process that is paused must not keep its locks.
		"idle_in_transaction_session_timeout": "4s",
		// A queue is empty when it is analysed, and long just when its plans matter.
		"enable_seqscan": "off", "jit": "off",
	})
	config.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		return conn.Exec(ctx, `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`).Close()
	}
	db := &database{config: config, broken: broken}
	db.pool, err = puddle.NewPool(&puddle.Config[*connection]{
		MaxSize: int32(size), Destructor: (*connection).close,
		Constructor: func(ctx context.Context) (*connection, error) { return connect(ctx, config) },
	})
	return db, err
}

func connect(ctx context.Context, config *pgconn.Config) (*connection, error) {
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	return &connection{PgConn: conn, statements: map[string]*pgconn.StatementDescription{}}, nil
}

func (c *connection) close() {
	if c != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = c.Close(ctx) // the socket is closed in any case
	}
}

// read runs apply, perhaps several times, and outlasts a restart of the server. It serves for any write that may be repeated.
func (db *database) read(ctx context.Context, apply func(*queries)) error {
	return db.persist(ctx, true, apply)
}

// write is read for a transaction that must not be committed twice. If the connection breaks at its commit, the outcome is unknown.
func (db *database) write(ctx context.Context, apply func(*queries)) error {
	return db.persist(ctx, false, apply)
}

func (db *database) persist(ctx context.Context, repeatable bool, apply func(*queries)) error {
	for began := time.Now(); ; {
		unknown, err := db.try(ctx, queryTimeout, apply)
		if err == nil || unknown && !repeatable || !passes(err) || time.Since(began) > outage || !backoff.Sleep(ctx, retryPause) {
			return explain(err)
		}
	}
}

// try makes one attempt. With a timeout, ctx ends only the wait for a connection, as ending a query costs the connection.
func (db *database) try(ctx context.Context, timeout time.Duration, apply func(*queries)) (unknown bool, err error) {
	lent, err := db.pool.Acquire(ctx)
	if err != nil {
		return false, err
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), timeout)
		defer cancel()
	}
	conn := lent.Value()
	defer func() {
		if conn.IsClosed() {
			db.lost()
		}
		if conn.IsClosed() || conn.IsBusy() || conn.TxStatus() != 'I' {
			lent.Destroy()
		} else {
			lent.Release()
		}
	}()
	return conn.run(ctx, apply)
}

// lost drops all connections, as what has ended one has likely ended them all.
func (db *database) lost() {
	db.broken()
	db.pool.Reset()
}

// passes reports whether an error may be gone in a moment.
func passes(err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return cmp.Or(e.SeverityUnlocalized, e.Severity) == "FATAL" && e.Code[:2] != "28" && e.Code[:2] != "3D" || e.Code[:2] == "40" // a deadlock
	}
	_, ours := errors.AsType[dataError](err)
	return !ours && !errors.Is(err, puddle.ErrClosedPool) && !errors.Is(err, context.Canceled)
}

// explain adds the remedy to the errors that an operator can do something about.
func explain(err error) error {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); connecting && !ok {
		return fmt.Errorf("%w; check that the server runs, and the host and port of the URL", err)
	} else if !ok {
		return err
	}
	switch e.Code {
	case "CK001":
		return store.ErrClaimLost
	case "28000", "28P01":
		return fmt.Errorf("%w; check the user and password of the URL, and the server's pg_hba.conf", err)
	case "3D000":
		return fmt.Errorf("%w; create the database, or correct its name in the URL", err)
	case "42501":
		return fmt.Errorf("%w; make this user the owner of the database", err)
	case "25006":
		return fmt.Errorf("%w; name the primary server, or add target_session_attrs=read-write to the URL", err)
	case "53100":
		return fmt.Errorf("%w; free some space on the server's disk", err)
	case "53300":
		return fmt.Errorf("%w; raise the server's max_connections", err)
	}
	return err
}
