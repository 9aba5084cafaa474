package botapi

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/clawkit-go/openclaw/clawkit"
	"github.com/clawkit-go/openclaw/clawkit/channel"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/protocol"
	"github.com/clawkit-go/openclaw/clawkit/store"
)

// maxEnclosed is the most bytes of files in one answer, which as base64 stay well within a frame.
const maxEnclosed = 12 << 20

// message converts an entry, with each text cut to maxChars unless that is zero. Images are named, not sent.
func message(entry store.Entry, maxChars int) protocol.Message {
	m := entry.Message
	out := protocol.Message{Role: string(m.Role), Timestamp: millis(entry.Time), Seq: entry.Number + 1, ToolCallID: m.CallID, ToolName: m.ToolName, IsError: m.IsError}
	switch m.Role {
	case llm.Tool:
		out.Role = "toolResult"
	case llm.Assistant:
		out.Provider, out.Model, _ = strings.Cut(m.Model, "/")
		if out.Usage, out.StopReason = tokens(m.Usage), stopReason(m.Stop); len(m.Calls) > 0 {
			out.StopReason = "toolUse"
		}
	}
	if m.Text != "" {
		out.Content = append(out.Content, protocol.Content{Type: "text", Text: shorten(m.Text, maxChars)})
	}
	for _, image := range m.Images {
		out.Content = append(out.Content, protocol.Content{Type: "image", MIMEType: image.MIME})
	}
	for _, name := range entry.Files {
		out.Content = append(out.Content, protocol.Content{Type: "file", Name: name})
	}
	for _, call := range m.Calls {
		out.Content = append(out.Content, protocol.Content{Type: "toolCall", ID: call.ID, Name: call.Name, Arguments: arguments(call)})
	}
	return out
}

func shorten(text string, maxChars int) string {
	if maxChars > 0 && len(text) > maxChars {
		for i := range text {
			if maxChars--; maxChars < 0 {
				return text[:i] + "…"
			}
		}
	}
	return text
}

func oneLine(text string, maxChars int) string {
	return shorten(strings.Join(strings.Fields(shorten(text, 4*maxChars)), " "), maxChars)
}

func arguments(call llm.ToolCall) json.RawMessage {
	if !json.Valid([]byte(call.Args)) {
		return json.RawMessage("{}")
	}
	return json.RawMessage(call.Args)
}

func stopReason(stop llm.StopReason) string { return cmp.Or(string(stop), "stop") }

func tokens(u llm.Usage) *protocol.TokenUsage {
	if u.Total() == 0 {
		return nil
	}
	return new(spending(store.Total{Usage: u}))
}

func spending(t store.Total) protocol.TokenUsage {
	u := t.Usage
	used := protocol.TokenUsage{Input: int64(u.Input), Output: int64(u.Output), CacheRead: int64(u.CacheRead), CacheWrite: int64(u.CacheWrite),
		TotalTokens: int64(u.Total()), MissingCostEntries: t.Unpriced}
	if t.Calls > t.Unpriced {
		used.TotalCost = &t.Cost
	}
	return used
}

// uploads decodes attachments. Audio is taken as spoken to the assistant, unless its type says otherwise.
func uploads(attachments []protocol.Attachment) (all []clawkit.Upload, err error) {
	for i, attachment := range attachments {
		encoded := attachment.Content
		if _, rest, isURL := strings.Cut(encoded, ";base64,"); isURL {
			encoded = rest
		}
		data, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || len(data) == 0 {
			return nil, invalid("attachments[%d].content is empty or not base64", i)
		}
		all = append(all, clawkit.Upload{Name: attachment.FileName, Data: data, Voice: attachment.Type != "file"})
	}
	return all, nil
}

// enclose adds the files and buttons of an answer to its message. Files past maxEnclosed are only named.
func enclose(m *protocol.Message, e clawkit.Event) {
	room := int64(maxEnclosed)
	for _, file := range e.Files {
		part := protocol.Content{Type: "file", Name: file.Name, MIMEType: file.MIME}
		switch file.Kind {
		case channel.Image:
			part.Type = "image"
		case channel.Voice, channel.Audio:
			part.Type = "audio"
		}
		if file.Size <= room {
			if data, err := os.ReadFile(file.Path); err == nil {
				part.Data, room = base64.StdEncoding.EncodeToString(data), room-file.Size
			}
		}
		if part.Data == "" {
			part = protocol.Content{Type: "text", Text: fmt.Sprintf("\n\n(The file %q is too large to show here.)", file.Name)}
		}
		m.Content = append(m.Content, part)
	}
	for _, button := range e.Buttons {
		m.Content = append(m.Content, protocol.Content{Type: "button", Name: button.Label, Text: button.Text})
	}
}
