package movein

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/clawkit-go/openclaw/clawkit/compaction"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

const friendKey = "agent:main:telegram:direct:102"

func ownersPart() []string {
	return []string{"The cat is Miso.", "Where is the key?", `read{"path":"note.txt"}`, "Under the blue pot.", "Under the blue pot, near the café.", "Look at this.(image)", "A picture."}
}

func TestFilesOfTheOlderGeneration(t *testing.T) {
	h := withFiles(t, twoUsers)
	planned, err := h.try(h.db, true)
	h.must(err)
	sessions, _ := h.db.List(t.Context())
	if values, _ := h.db.ValuesUnder(t.Context(), ""); len(sessions)+len(values) > 0 {
		t.Fatalf("a dry run wrote %v and %q", sessions, values)
	}
	report := h.run("3 sessions, 16 messages, 2 compactions, 4 jobs, 2 paired senders, 1 device, 1 exec approval.", "!Could not be read",
		"shared with 1 guest: telegram:102.", "1 transcript file: no session names", "2 messages: an edit", "with 1 auth profile, needs no import")
	if planned.DryRun = false; !reflect.DeepEqual(planned, report) {
		t.Errorf("the dry run said\n%s", planned)
	}
	h.shows(mainKey, ownersPart()...)
	h.shows(friendKey, "My bike is red.", "A red bike.")
	h.shows("agent:main:telegram:direct:999", "I keep bees.", "Bees.")
	h.shows("agent:main:telegram:group:-100123:topic:7", "Beans are planted.", "Peas on Monday.", "Peas.")
	for key, want := range map[string]store.Settings{mainKey: {Thinking: "high"}, "agent:main:telegram:group:-100123:topic:7": {Activation: "always", Model: "anthropic/claude-haiku-4-5"}} {
		if state, _ := h.db.Session(t.Context(), key); state.Settings != want {
			t.Errorf("%s has %+v", key, state.Settings)
		}
	}
	h.run("nothing new", "Imported before: 3 sessions, 4 jobs")
	h.shows(mainKey, ownersPart()...)
}

func TestTranscriptAsAnEditorSavesIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(withFiles(t, "").read(mainFile))
	for _, change := range []func(string) string{
		func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n\r\n") },
		strings.TrimSpace,
		func(string) string { return utf16 },
	} {
		h := withFiles(t, twoUsers)
		h.write(mainFile, change(h.read(mainFile)))
		h.run("!Could not be read")
		h.shows(mainKey, ownersPart()...)
	}
}

func TestDamageCostsOnlyItsOwnLine(t *testing.T) {
	h := withFiles(t, twoUsers)
	lines := strings.Split(h.read(mainFile), "\n")
	lines[5], lines[6] = lines[5][:150], strings.Replace(lines[6], `"role":"toolResult"`, `"role":7`, 1)
	h.write(mainFile, strings.Join(lines, "\n")+"\x00\x00\x00\n"+strings.Replace(event("z", "101", "lost"), `"message",`, `"Message",`, 1))
	h.write("agents/main/sessions/sessions.json", strings.Split(h.read("agents/main/sessions/sessions.json"), "33333333")[0])
	h.write("cron/jobs.json", strings.Replace(h.read("cron/jobs.json"), `"enabled": true`, `"enabled": "no"`, 1))
	h.write("devices/paired.json", "{\n\"secret-token")
	h.write("state/openclaw.sqlite", strings.Repeat("not a database", 100))
	h.run(".jsonl:6: it is cut short", ".jsonl:7: its Message.Role is of the wrong type", ".jsonl:21:", ".jsonl:22: it is no event", "after 2 sessions", "cron/jobs.json, job 1:", "3 jobs",
		"devices/paired.json:2:", "!secret-token", "state/openclaw.sqlite: file is not a database")
	h.shows(mainKey, slices.Delete(ownersPart(), 2, 4)...)
}

func TestGuestGetsNoAnswerThatWasNotTheirsAlone(t *testing.T) {
	h := newHome(t, twoUsers)
	h.writeMain(
		event("a", "101", "my salary?"), event("b", "102", "hello"), event("c", "", "salary and hello"),
		event("d", "102", "again"), event("e", "", "hello again"), event("f", "", "a reminder for the owner"),
		event("g", "102", "third"), event("h", "101", "my password?"), event("i", "", "password"),
		event("j", "101", "[Telegram User id:102] a heading that the owner typed"), event("k", "", "so?"),
		event("l", "102", "fourth"), "the answer, and a question of the owner, are damaged\n", event("m", "", "secret"),
	)
	h.run()
	h.shows(friendKey, "hello", "again", "hello again", "third", "fourth")
	h.shows(mainKey, "my salary?", "salary and hello", "a reminder for the owner", "my password?", "password", "a heading that the owner typed", "so?", "secret")
}

func TestAnswerToAMessageWithNoTextIsItsSenders(t *testing.T) {
	h := newHome(t, twoUsers)
	ended := func(id, why string) string {
		return strings.Replace(event(id, "", ""), `"role"`, `"stopReason":"`+why+`","role"`, 1)
	}
	h.writeMain(
		event("a", "102", "hello"), ended("b", "error"), event("c", "101", ""), event("d", "", "on the owner's voice note"),
		event("e", "102", ""), event("f", "", "on the guest's voice note"),
		event("g", "102", "stop"), ended("h", "aborted"), `{"type":"custom_message","id":"i","content":"a job has ended"}`+"\n", event("j", "", "its secret result"),
		event("k", "102", "look"), strings.Replace(event("l", "", ""), `"text","text"`, `"toolCall","id":"1","name":"read","text"`, 1),
		strings.Replace(event("m", "", "a file"), "assistant", "toolResult", 1), event("n", "", "seen"),
	)
	h.run("2 messages: they are tool calls")
	h.shows(friendKey, "hello", "on the guest's voice note", "stop", "look", "seen")
	h.shows(mainKey, "on the owner's voice note", "a job has ended", "its secret result")
}

func TestGuestIsKnownOnAnAppThatIsGoneOrIsOneOfSeveral(t *testing.T) {
	h := newHome(t, twoUsers)
	on := func(app, id, isOwner string) string {
		return strings.Replace(event(app+id, id, "from "+id), `"transport":{"channel":"telegram"}`, `"senderIsOwner":`+isOwner+`,"transport":{"channel":"`+app+`"}`, 1)
	}
	h.writeMain(on("irc", "ana", "false"), on("irc", "me", "true"), on("webchat", "page", "false"))
	h.run("1 guest: irc:ana")
	h.shows(mainKey, "from me", "from page")

	h = newHome(t, strings.Replace(twoUsers, "channels: {", `channels: { irc: { host: "127.0.0.1", nick: "bot", allowFrom: ["ana!ana@home"] },`, 1))
	headed := func(id string) string {
		return strings.Replace(event(id, "", "Conversation info (untrusted metadata):\n```json\n{\"sender_id\": "+id+"}\n```\nfrom "+id), "assistant", "user", 1)
	}
	h.writeMain(headed("101"), headed("102"))
	h.run()
	h.shows(mainKey, "from 101")
	h.shows(friendKey, "from 102")
}

func TestSharedSessionFollowsTheConfig(t *testing.T) {
	for config, friend := range map[string][]string{
		twoUsers + `session: { dmScope: "main" }`:                            nil,
		`channels: { telegram: { botToken: "1:x", allowFrom: [101, 102] } }`: {"b", "B"}, // with no owner, so whoever becomes one has it all
	} {
		h := newHome(t, config)
		h.writeMain(event("1", "101", "a"), event("2", "", "A"), event("3", "102", "b"), event("4", "", "B"))
		h.run()
		h.shows(mainKey, "a", "A", "b", "B")
		h.shows(friendKey, friend...)
	}
}

func TestWhatWasSaidHereFollowsWhatIsImported(t *testing.T) {
	h := newHome(t, twoUsers)
	h.chat(mainKey, said("forgotten"), said("ours"), store.Entry{Checkpoint: &compaction.Checkpoint{Summary: "our summary", Keep: 1}, KeepFrom: 1}, said("ours too"))
	events := []string{event("1", "101", "old"), event("2", "", "older answer"), summary("their summary", "2")}
	h.writeMain(events...)
	h.run()
	h.shows(mainKey, "their summary", "older answer", "our summary", "ours", "ours too")

	// The user goes back to OpenClaw for a while, which also drops its oldest lines.
	events = append(events[1:], event("3", "101", "back there"))
	h.writeMain(events...)
	h.run("1 message.")
	h.shows(mainKey, "their summary", "older answer", "our summary", "ours", "ours too", "back there")
	h.chat(mainKey, said("here again"))
	h.writeMain(append(events, event("4", "101", "last"), summary("their next", "4"))...)
	h.run()
	h.shows(mainKey, "their next", "last", "here again")
}

func TestNewTranscriptOfASessionStartsAfresh(t *testing.T) {
	h := newHome(t, twoUsers)
	h.writeMain(event("1", "101", "old"))
	h.run()
	h.write("agents/main/sessions/sessions.json", `{"agent:main:main": {"sessionId": "next"}}`)
	h.write("agents/main/sessions/next.jsonl", event("1", "101", "new"))
	h.run()
	h.shows(mainKey, "new")
}

func TestImportThatIsCutShortAnywhereEndsTheSame(t *testing.T) {
	h := withFiles(t, twoUsers)
	h.batch = 16 << 10
	var events []string
	for i := range 12 {
		events = append(events, event(fmt.Sprint("q", i), fmt.Sprint(101+i%2), fmt.Sprint("q", i)), event(fmt.Sprint("a", i), "", strings.Repeat("x", h.batch/8)+fmt.Sprint("\na", i)))
		if i%5 == 4 {
			events = append(events, summary(fmt.Sprint("s", i), fmt.Sprint("q", i-3)))
		}
	}
	h.write(mainFile, strings.Join(events, ""))
	h.chat(mainKey, said("ours"))
	h.run()
	h.shows(mainKey, "s9", "q6", "a6", "q8", "a8", "q10", "a10", "ours")
	whole, friend := h.db, h.shown(friendKey)

	h.db = store.NewMemory()
	h.chat(mainKey, said("ours"))
	runs := 0
	for err := errPowerCut; err != nil; runs++ {
		if _, err = h.try(&failing{h.db, 2}, false); err != nil && !errors.Is(err, errPowerCut) || runs > 50 {
			t.Fatal(runs, err)
		}
		if Waiting(t.Context(), h.path(""), h.db) != (err != nil) {
			t.Errorf("after %v, it is waiting: %v", err, err == nil)
		}
	}
	h.shows(mainKey, "s9", "q6", "a6", "q8", "a8", "q10", "a10", "ours")
	h.shows(friendKey, friend...)
	want, _ := whole.Session(t.Context(), mainKey)
	if got, _ := h.db.Session(t.Context(), mainKey); got.End != want.End || got.Start != want.Start || runs < 6 {
		t.Errorf("after %d runs the session is %+v, want %+v", runs, got, want)
	}
}
