package postgres

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

// queries gathers the statements of one transaction, and sends them together: at its end, or at a flush.
// So most are one round trip, and a process that stalls holds no lock. After an error it does nothing more.
type queries struct {
	ctx     context.Context
	conn    *connection
	batch   *pgconn.Batch
	readers []reader
	unsent  int // bytes of the batch's values
	begun   bool
	err     error
}

// reader takes the rows of one statement.
type reader struct {
	columns []any
	each    func()
}

type args []any

// dataError is a failure on our side, which another attempt would meet again.
type dataError struct{ error }

func (e dataError) Unwrap() error { return e.error }

// run commits what apply does. Unknown is whether it may have been committed in spite of an error.
func (c *connection) run(ctx context.Context, apply func(*queries)) (unknown bool, err error) {
	q := &queries{ctx: ctx, conn: c}
	if apply(q); q.begun {
		q.exec("COMMIT")
	}
	if q.err == nil {
		q.send()
		unknown = c.IsClosed()
	}
	if q.err != nil && !c.IsClosed() && c.TxStatus() != 'I' {
		_ = c.Exec(ctx, "ROLLBACK").Close() // or else the connection is dropped
	}
	return unknown, q.err
}

func (q *queries) fail(err error) {
	if q.err == nil && err != nil {
		q.err = dataError{err}
	}
}

func (q *queries) exec(text string, values ...any) { q.rows(text, values, nil) }

// row leaves columns as they are if there is no row. They are filled in once the statement is sent.
func (q *queries) row(text string, values args, columns ...any) {
	q.rows(text, values, nil, columns...)
}

// list is row for many, which it puts in all.
func list[T any](q *queries, all *[]T, text string, values args, columns func(*T) []any) {
	*all = nil
	each(q, text, values, columns, func(item *T) { *all = append(*all, *item) })
}

// each calls use for each row as it comes, with a T that is then used again.
func each[T any](q *queries, text string, values args, columns func(*T) []any, use func(*T)) {
	var item, zero T
	q.rows(text, values, func() { use(&item); item = zero }, columns(&item)...)
}

func (q *queries) rows(text string, values args, each func(), columns ...any) {
	statement := q.conn.statements[text]
	if statement == nil && q.err == nil {
		if statement, q.err = q.conn.Prepare(q.ctx, strconv.Itoa(len(q.conn.statements)), text, nil); q.err == nil {
			q.conn.statements[text] = statement
		}
	}
	params, formats := make([][]byte, len(values)), make([]int16, len(values))
	for i, value := range values {
		params[i], formats[i] = q.encode(value)
		q.unsent += len(params[i])
	}
	if q.err != nil {
		return
	}
	if q.batch == nil {
		q.batch = new(pgconn.Batch)
	}
	q.batch.ExecStatement(statement, params, formats, []int16{binaryFormat})
	q.readers = append(q.readers, reader{columns, each})
}

// flush sends the statements so far, for their results. The transaction goes on.
func (q *queries) flush() {
	if !q.begun {
		q.begun = true
		q.exec("BEGIN") // which takes in the statements before it
	}
	q.send()
}

func (q *queries) send() {
	batch, readers := q.batch, q.readers
	if q.batch, q.readers, q.unsent = nil, nil, 0; q.err != nil || batch == nil {
		return
	}
	results := q.conn.ExecBatch(q.ctx, batch)
	for i := 0; results.NextResult(); i++ {
		rows, into := results.ResultReader(), readers[i]
		for rows.NextRow() && q.err == nil {
			for column, target := range into.columns {
				q.fail(decode(rows.Values()[column], target))
			}
			if into.each != nil && q.err == nil {
				into.each()
			}
		}
		_, _ = rows.Close() // results has the error too
	}
	if err := results.Close(); q.err == nil {
		q.err = err
	}
}

const textFormat, binaryFormat = 0, 1

// body is a JSON column, and the value or pointer that it is written from or read into.
type body struct{ of any }

// encode sends numbers as text, which suits a column of any width.
func (q *queries) encode(value any) ([]byte, int16) {
	switch v := value.(type) {
	case string:
		return append([]byte{}, v...), binaryFormat
	case []byte:
		return v, binaryFormat
	case *string:
		if v != nil {
			return q.encode(*v)
		}
	case *float64:
		if v != nil {
			return q.encode(*v)
		}
	case body:
		text, err := json.Marshal(v.of)
		q.fail(err)
		return text, binaryFormat
	default:
		return fmt.Append(nil, v), textFormat
	}
	return nil, binaryFormat
}

// decode reads a column in the binary format. Null gives the zero value.
func decode(column []byte, target any) error {
	var word [8]byte
	copy(word[max(8-len(column), 0):], column)
	number := binary.BigEndian.Uint64(word[:]) // only a bigint is ever below zero
	switch t := target.(type) {
	case *string:
		*t = string(column)
	case *[]byte:
		*t = bytes.Clone(column)
	case *bool:
		*t = number != 0
	case *int:
		*t = int(number)
	case *int64:
		*t = int64(number)
	case *float64:
		*t = math.Float64frombits(number)
	case **float64:
		if *t = nil; column != nil {
			*t = new(math.Float64frombits(number))
		}
	case **string:
		if *t = nil; column != nil {
			*t = new(string(column))
		}
	case body:
		return json.Unmarshal(column, t.of)
	default:
		return fmt.Errorf("no column is read into a %T", target)
	}
	return nil
}

// Our advisory locks have lockSpace as their first key, and as their second a queue's bucket or one of these.
const (
	lockSpace    = 0x636c6177
	queueBuckets = 1024 // few enough for the server's table of locks, however large a commit

	newsLock = queueBuckets + iota
	migrationLock
)

func (q *queries) lock(key int) { q.exec(`SELECT pg_advisory_xact_lock($1, $2)`, lockSpace, key) }

// lockQueues has the writers of a session's inputs, or a chat's letters, take turns, so that ids are committed in their order.
func (q *queries) lockQueues(names []string) {
	buckets := make([]int, len(names))
	for i, name := range names {
		hash := fnv.New32a()
		hash.Write([]byte(name))
		buckets[i] = int(hash.Sum32() % queueBuckets)
	}
	slices.Sort(buckets) // against deadlock
	for _, bucket := range slices.Compact(buckets) {
		q.lock(bucket)
	}
}
