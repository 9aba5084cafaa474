package oldstate

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ID is written as a string or a number.
type ID string

// UnmarshalJSON keeps every digit.
func (id *ID) UnmarshalJSON(text []byte) error {
	var s string
	if json.Unmarshal(text, &s) != nil {
		var n json.Number
		if err := json.Unmarshal(text, &n); err != nil {
			return err
		}
		s = string(n)
	}
	*id = ID(strings.TrimSpace(s))
	return nil
}

// Time is written in milliseconds or as in RFC 3339. Anything else is zero.
type Time struct{ time.Time }

// UnmarshalJSON never fails, as a message is worth more than its date.
func (t *Time) UnmarshalJSON(text []byte) error {
	const year9999 = 253402300799e3 // the last that a store can write
	word := strings.Trim(string(text), `"`)
	if parsed, err := time.Parse(time.RFC3339, word); err == nil {
		t.Time = parsed.UTC()
	} else if ms, err := strconv.ParseFloat(word, 64); err == nil && ms > 0 && ms < year9999 {
		t.Time = time.UnixMilli(int64(ms)).UTC()
	}
	if t.Year() < 1970 || t.Year() > 9998 {
		t.Time = time.Time{}
	}
	return nil
}

// embedded is a column that holds JSON.
type embedded[T any] struct{ value T }

func (e *embedded[T]) UnmarshalJSON(column []byte) error {
	var text string
	if err := json.Unmarshal(column, &text); err != nil || text == "" {
		return err
	}
	return decode([]byte(text), &e.value)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
