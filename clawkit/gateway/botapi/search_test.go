package botapi_test

import (
	"strings"
	"testing"

	"github.com/clawkit-go/openclaw/clawkit/llm/llmtest"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
)

func TestSearchFindsAllWordsInAnyCase(t *testing.T) {
	d := open(t, llmtest.Say("Noted."))
	for id, text := range map[string]string{"1": strings.Repeat("İ", 100) + " the Fähre leaves at nine", "2": "nine lives"} {
		d.send(id, text, "started")
		d.follow(protocol.ChatFinal, "Noted.")
	}
	if got := d.call("sessions.search", `{"query":"FÄHRE Nine"}`, `"snippet":"…İİ`, `Fähre leaves at nine"`); strings.Contains(got, "lives") || strings.Contains(got, "truncated") {
		t.Error(got)
	}
	d.call("sessions.search", `{"query":"nine","limit":1}`, `"truncated":true`)
	d.call("sessions.search", `{"query":"nine","sessionKeys":["agent:main:other"]}`, `"results":[]`)
	d.call("sessions.search", `{"query":" "}`, "INVALID_REQUEST")
	d.call("sessions.export", `{"key":"main"}`, "nine lives", "Noted.")
}

func TestHistoryHoldsWhatIsNotAnsweredYet(t *testing.T) {
	d := open(t, llmtest.Hang())
	d.send("1", "first", "started")
	d.send("2", "second", "started")
	d.call("chat.history", `{"sessionKey":"main"}`, `"messages":[]`, `"pendingInputs":[{"runId":"1"`, `"text":"second"`)
	d.call("chat.abort", `{"sessionKey":"main"}`)
	if got := d.call("chat.history", `{"sessionKey":"main"}`); strings.Contains(got, "pendingInputs") || strings.Contains(got, "inFlightRun") {
		t.Error(got)
	}
}
