package botapi

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

// searchTime bounds a search, which has no index: one would slow every turn.
const searchTime = 2 * time.Second

func (a *api) search(ctx context.Context, p protocol.SessionsSearchParams) (result protocol.SessionsSearchResult, err error) {
	const page = 500
	words, began := strings.Fields(strings.ToLower(p.Query)), time.Now()
	if len(words) == 0 {
		return result, invalid("the query has no word")
	}
	all, err := a.sessions(ctx, p.AgentID)
	for _, state := range all {
		for skip, more := 0, p.SessionKeys == nil || slices.Contains(p.SessionKeys, state.Key); more; skip += page {
			entries, earlier, err := a.bot.History(ctx, state.Key, page, skip)
			if result.Truncated = time.Since(began) > searchTime; err != nil || result.Truncated {
				return result, err
			}
			for _, entry := range slices.Backward(entries) {
				if entry.Message.Role == llm.Tool {
					continue
				}
				snippet := excerpt(entry.Message.Text, words)
				if result.Truncated = snippet != "" && len(result.Results) == cmp.Or(p.Limit, 25); result.Truncated {
					return result, nil
				} else if snippet != "" {
					result.Results = append(result.Results, protocol.SearchHit{SessionKey: state.Key, SessionID: sessionID(state), MessageID: strconv.FormatInt(entry.Number+1, 10),
						Role: string(entry.Message.Role), Timestamp: millis(entry.Time), Snippet: snippet, Score: 1})
				}
			}
			more = earlier
		}
	}
	return result, err
}

// excerpt returns the text around the first of the words, or nothing unless it holds them all.
func excerpt(text string, words []string) string {
	lower := strings.ToLower(text) // which keeps the number of characters
	if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(lower, word) }) {
		return ""
	}
	before, _, _ := strings.Cut(lower, words[0])
	if from := utf8.RuneCountInString(before) - 40; from > 0 {
		text = "…" + string([]rune(text)[from:])
	}
	return oneLine(text, 160)
}

func (a *api) export(ctx context.Context, p protocol.SessionRef) (result protocol.SessionsExportResult, err error) {
	if result.Key, _, err = a.bot.SessionKey(p.AgentID, p.Key); err != nil {
		return result, err
	}
	var text exportBuffer
	err = a.bot.Export(ctx, result.Key, &text)
	result.Markdown = text.written.String()
	return result, err
}

// exportBuffer holds as much as fits in a reply.
type exportBuffer struct{ written strings.Builder }

func (b *exportBuffer) Write(data []byte) (int, error) {
	if b.written.Len()+len(data) > protocol.MaxAttachmentBytes {
		return 0, invalid("this session is over 20 MiB; send it /export-session, which writes a file")
	}
	return b.written.Write(data)
}
