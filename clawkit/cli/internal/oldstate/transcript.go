package oldstate

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
)

// Transcript is one history: a file, rows of a database, or an archive of such rows.
type Transcript struct {
	ID string
	// Size is about how many bytes it has, and Stamp changes when it grows.
	Size  int64
	Stamp string

	state      *State
	name, file string
	read       reader // nil if it is empty
}

// record is one event as it is stored. Its text is valid until the next.
type record struct {
	number int // from 1
	text   []byte
	size   int64 // its share of the transcript's
	err    error
}

// reader goes through a transcript from its start, until use fails.
type reader func(ctx context.Context, use func(record) error) error

func fileLines(name string) reader {
	return func(ctx context.Context, use func(record) error) error {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return lines(ctx, asText(file), use)
	}
}

// lines goes on after a line that is too long, where a bufio.Scanner would stop.
func lines(ctx context.Context, from io.Reader, use func(record) error) error {
	in, r := bufio.NewReaderSize(from, 64<<10), record{number: 1}
	for ctx.Err() == nil {
		piece, err := in.ReadSlice('\n')
		if r.size += int64(len(piece)); r.size > MaxRecord {
			r.err = errTooLong
		} else {
			r.text = append(r.text, piece...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(bytes.TrimSpace(r.text)) > 0 {
			if err := use(r); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r = record{number: r.number + 1, text: r.text[:0]}
	}
	return ctx.Err()
}

func (s *State) storedTranscripts(ctx context.Context, a agent) map[string]Transcript {
	type extent struct {
		ID          string `json:"session_id"`
		Count, Last int64
		Bytes       int64  `json:"raw_bytes"`
		Archive     string `json:"archive_name"`
	}
	all, total := map[string]Transcript{}, int64(0)
	extents := query[extent](ctx, a.db, "transcript_events", "SELECT session_id, count(*) AS count, max(seq) AS last FROM transcript_events GROUP BY 1")
	for _, e := range extents {
		total += e.Count
	}
	var each int64 // a guess, as the true sizes would take another pass over all rows
	if total > 0 {
		if info, err := os.Stat(a.db.path); err == nil {
			each = info.Size()/total + 1
		}
	}
	packed := "NULL"
	if a.db.has(ctx, "transcript_events", "event_zstd") {
		packed = "event_zstd"
	}
	for _, e := range extents {
		all[e.ID] = Transcript{Size: e.Count * each, Stamp: fmt.Sprint(e.Count, "/", e.Last), read: a.db.events(e.ID, packed, each)}
	}
	for _, e := range query[extent](ctx, a.db, "session_transcript_cold_archives",
		"SELECT session_id, event_count AS count, last_seq AS last, raw_bytes, archive_name FROM session_transcript_cold_archives") {
		file := filepath.Join(a.dir, "sessions", "cold", filepath.Base(e.Archive))
		all[e.ID] = Transcript{Size: e.Bytes, Stamp: fmt.Sprint(e.Count, "/", e.Last), read: a.db.archivedEvents(e.ID, file)}
	}
	return all
}

func unpacker(from io.Reader) (*zstd.Decoder, error) {
	return zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(2*MaxRecord))
}

func (db *database) events(id, packedColumn string, each int64) reader {
	return func(ctx context.Context, use func(record) error) error {
		rows, err := db.QueryContext(ctx, "SELECT event_json, "+packedColumn+" FROM transcript_events WHERE session_id = ? ORDER BY seq", id)
		if err != nil {
			return err
		}
		defer rows.Close()
		unpack, err := unpacker(nil)
		if err != nil {
			return err
		}
		defer unpack.Close()
		var unpacked []byte
		for n := 1; rows.Next(); n++ {
			var text, packed sql.RawBytes
			r := record{number: n, size: each, err: rows.Scan(&text, &packed)}
			if r.text = text; packed != nil {
				unpacked, r.err = unpack.DecodeAll(packed, unpacked[:0])
				r.text = unpacked
			}
			if err := use(r); err != nil {
				return err
			}
		}
		return rows.Err()
	}
}

// archivedEvents reads cold storage: lines of rows, in a blob or else in a file.
func (db *database) archivedEvents(id, name string) reader {
	return func(ctx context.Context, use func(record) error) error {
		var blob []byte
		if err := db.QueryRowContext(ctx, "SELECT archive_blob FROM session_transcript_cold_archives WHERE session_id = ?", id).Scan(&blob); err != nil {
			return err
		}
		var from io.Reader = bytes.NewReader(blob)
		if blob == nil {
			file, err := os.Open(name)
			if err != nil {
				return err
			}
			defer file.Close()
			from = file
		}
		unpack, err := unpacker(from)
		if err != nil {
			return err
		}
		defer unpack.Close()
		events := 0
		return lines(ctx, unpack, func(r record) error {
			var line struct {
				Kind string
				Row  struct {
					Event string `json:"event_json"`
				}
			}
			if r.err == nil {
				if r.err = decode(r.text, &line); r.err == nil && line.Kind != "event" {
					return nil
				}
			}
			events++
			r.number, r.text = events, []byte(line.Row.Event)
			return use(r)
		})
	}
}
