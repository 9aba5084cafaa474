package movein

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clawkit-go/openclaw/clawkit/cli/internal/oldstate"
	"github.com/clawkit-go/openclaw/clawkit/llm"
	"github.com/clawkit-go/openclaw/clawkit/outbound"
)

// translate returns a message as our own loop would have logged it, unless a model would not be shown it.
// Reasoning stays behind, as it is valid only beside the prompt that led to it; so do the counts of tokens.
func (c *conversation) translate(e *oldstate.Event) (m llm.Message, ok bool) {
	old := &e.Message
	if old.ExcludeFromContext || isCarrier(e) {
		return m, false
	}
	content := slices.Concat(old.Content, e.Content)
	m = llm.Message{Role: llm.User, Text: outbound.Escape(content.Text()), Images: imagesOf(content)}
	switch old.Role {
	case "user":
		if m.Text != "" || len(m.Images) > 0 {
			m.Text = c.header(e) + m.Text
		}
	case "assistant":
		if old.StopReason == "error" || isEcho(old) && m.Text == c.said {
			return m, false
		}
		m.Role, m.Images, m.Calls, c.said = llm.Assistant, nil, callsOf(content), m.Text
		m.Model = strings.Trim(old.Provider+"/"+old.Model, "/")
	case "toolResult":
		m.Role, m.CallID, m.ToolName, m.IsError = llm.Tool, old.ToolCallID, old.ToolName, old.IsError
		return m, true
	case "bashExecution":
		m.Text = outbound.Escape("[The user ran a command]\n" + old.Command + "\n" + old.Output)
	}
	if e.Type == "branch_summary" {
		m.Text = outbound.Escape("[Summary of a part of the conversation that was taken back]\n" + e.Summary)
	}
	return m, strings.TrimSpace(m.Text) != "" || len(m.Images)+len(m.Calls) > 0
}

// isCarrier reports whether a message only brought the model facts about its run.
func isCarrier(e *oldstate.Event) bool {
	return e.Message.Details.RuntimeContextCarrier || e.Details.RuntimeContextCarrier
}

// isEcho reports whether OpenClaw itself wrote a message, to record what it had sent.
func isEcho(m *oldstate.Message) bool { return m.Provider == "openclaw" || m.Provider == "clawdbot" }

// header is the time of a message and, where several may write, its sender.
func (c *conversation) header(e *oldstate.Event) string {
	header := "[" + cmp.Or(e.Message.Timestamp.Time, c.timeOf(e), time.Now()).In(c.zone).Format("Mon 2006-01-02 15:04 MST") + "] "
	from := e.Message.Origin
	if from.SenderID == "" || !isGroup(c.session.Key) && (len(c.owners) > 0 || !c.isMain()) {
		return header
	}
	who := "a guest"
	if slices.Contains(c.owners, from.Transport.Channel+":"+string(from.SenderID)) {
		who = "your owner"
	}
	if len(c.owners) > 0 {
		header += outbound.Internal(fmt.Sprintf("From sender %s, %s.", from.SenderID, who)) + "\n"
	} else {
		header += outbound.Internal(fmt.Sprintf("From sender %s.", from.SenderID)) + "\n"
	}
	if from.SenderName != "" {
		name, _ := json.Marshal(map[string]string{"senderName": from.SenderName}) // which also disarms angle brackets
		header += "Untrusted context: " + string(name) + "\n"
	}
	return header
}

func callsOf(content oldstate.Content) (calls []llm.ToolCall) {
	for _, block := range content {
		if block.Type == "toolCall" && block.ID != "" && block.Name != "" {
			calls = append(calls, llm.ToolCall{ID: block.ID, Name: block.Name, Args: string(block.Arguments)})
		}
	}
	return calls
}

func imagesOf(content oldstate.Content) (images []llm.Image) {
	for _, block := range content {
		if block.Type != "image" || !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, block.MimeType) {
			continue
		}
		if data, err := base64.StdEncoding.DecodeString(block.Data); err == nil && len(data) > 0 {
			images = append(images, llm.Image{MIME: block.MimeType, Data: data})
		}
	}
	return images
}
