package oldstate

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/sessionkey"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// Pairings returns the senders who were approved, and then those who have asked. Channels names the chat apps that files may be named after.
func (s *State) Pairings(ctx context.Context, channels []string) (all []store.Pairing) {
	type meta struct{ AccountID, FirstName, Name string }
	type row struct {
		Channel string         `json:"channel_key"`
		Account string         `json:"account_id"`
		Entry   string         `json:"entry"`
		Asker   string         `json:"request_id"`
		Code    string         `json:"code"`
		Created Time           `json:"created_at"`
		Updated Time           `json:"updated_at"`
		Meta    embedded[meta] `json:"meta_json"`
	}
	var requests []store.Pairing
	sender := func(app, account string, id ID) store.Sender {
		return store.Sender{Channel: fold(app), Account: sessionkey.AccountID(account), ID: string(id)}
	}
	for _, r := range table[row](ctx, s.shared, "channel_pairing_allow_entries") {
		all = append(all, store.Pairing{Sender: sender(r.Channel, r.Account, ID(r.Entry)), Approved: true, Requested: r.Updated.Time})
	}
	for _, r := range table[row](ctx, s.shared, "channel_pairing_requests") {
		requests = append(requests, store.Pairing{Sender: sender(r.Channel, r.Account, ID(r.Asker)), Code: r.Code, Requested: r.Created.Time, Name: cmp.Or(r.Meta.value.Name, r.Meta.value.FirstName)})
	}
	files, err := os.ReadDir(s.path("credentials"))
	s.check("credentials", err)
	for _, file := range files {
		name := "credentials/" + file.Name()
		if stem, ok := strings.CutSuffix(file.Name(), allowFromEnd); ok {
			app, account := splitStem(stem, channels)
			for i, text := range s.readList(name, "allowFrom") {
				var id ID
				if s.check(fmt.Sprint(name, ", entry ", i+1), decode(text, &id)) {
					all = append(all, store.Pairing{Sender: sender(app, account, id), Approved: true})
				}
			}
		} else if app, ok := strings.CutSuffix(file.Name(), "-pairing.json"); ok {
			for _, text := range s.readList(name, "requests") {
				var r struct {
					ID        ID
					Code      string
					CreatedAt Time
					Meta      meta
				}
				if s.check(name, decode(text, &r)) {
					requests = append(requests, store.Pairing{Sender: sender(app, r.Meta.AccountID, r.ID), Code: r.Code, Requested: r.CreatedAt.Time, Name: cmp.Or(r.Meta.Name, r.Meta.FirstName)})
				}
			}
		}
	}
	return append(all, requests...)
}

// splitStem takes the longest channel, as both halves may hold a dash.
func splitStem(stem string, channels []string) (app, account string) {
	for _, name := range channels {
		if rest, ok := strings.CutPrefix(stem+"-", name+"-"); ok && len(name) > len(app) {
			app, account = name, strings.TrimSuffix(rest, "-")
		}
	}
	if app == "" {
		app, account, _ = strings.Cut(stem, "-")
	}
	return app, account
}

// OfferedFor is how long Telegram offers a message that has not been acknowledged, as OpenClaw's last ones may not have been.
const OfferedFor = 24 * time.Hour

// Answered returns when OpenClaw dealt with each of its last Telegram messages, by [channel.Inbound.Key].
func (s *State) Answered(ctx context.Context) map[string]time.Time {
	all := map[string]time.Time{}
	for _, row := range query[struct {
		Key string
		At  Time
	}](ctx, s.shared, "plugin_state_entries", "SELECT value_json ->> 'key' AS key, created_at AS at FROM plugin_state_entries"+
		" WHERE plugin_id = 'telegram-message-dispatch-dedupe' AND json_valid(value_json) ORDER BY created_at DESC LIMIT 100") {
		var k []ID // account, its id, bot, its id, message, the chat, the message's id
		if json.Unmarshal([]byte(row.Key), &k) == nil && len(k) == 7 && time.Since(row.At.Time) < OfferedFor {
			msg := channel.Inbound{From: channel.Address{Channel: "telegram", Account: string(k[1]), Chat: string(k[5])}, EventID: string(k[3] + ":" + k[6])}
			all[msg.Key()] = row.At.Time
		}
	}
	return all
}

// Unfinished counts the messages that OpenClaw had taken in and not answered, and the replies that it had not sent.
func (s *State) Unfinished(ctx context.Context) (messages, replies int) {
	count := func(table, where string) int {
		return len(query[struct{}](ctx, s.shared, table, "SELECT 1 FROM "+table+" WHERE "+where))
	}
	return count("channel_ingress_events", "status IN ('pending', 'claimed')"), count("delivery_queue_entries", "status = 'pending'")
}
