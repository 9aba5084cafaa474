package protocol

import "encoding/json"

const ignoredByHistory = "cursor pendingBefore inputRunIds messageId sessionId maxBytes"

// Chatting with an agent.
var (
	ChatSend = Method[ChatSendParams, RunStarted]{Name: "chat.send", Scope: Write, Ordered: true, Doc: "Starts a run. Its reply arrives as `chat` events. Each message gets its own run, unless `queueMode` or the session's queue says otherwise; one that joins another's run ends with no text.",
		Ignored: "sessionId intent fastMode fastAutoOnSeconds originatingChannel originatingTo originatingAccountId originatingThreadId replyToId toolBindings systemInputProvenance systemProvenanceReceipt expectedLeafEntryId expectedSessionRoutingContract mentions workContext"}
	ChatHistory = Method[ChatHistoryParams, ChatHistoryResult]{Name: "chat.history", Scope: Read, Doc: "Returns a session's latest messages, oldest first.", Ignored: ignoredByHistory}
	ChatImages  = Method[ChatImagesParams, ChatImagesResult]{Name: "chat.images", Scope: Read, Doc: "Returns the pictures of one message, which the history only names. OpenClaw has no such method."}
	ChatStartup = Method[ChatHistoryParams, ChatHistoryResult]{Name: "chat.startup", Scope: Read, Doc: "As `chat.history`, for a client that opens a session.", Ignored: ignoredByHistory + " shortId slugHint"}
	ChatAbort   = Method[ChatAbortParams, ChatAbortResult]{Name: "chat.abort", Scope: Write, Ordered: true, Doc: "Stops one run of a session, or all.", Ignored: "preserveSideRuns"}
	ChatInject  = Method[ChatInjectParams, ChatInjectResult]{Name: "chat.inject", Scope: Admin, Ordered: true, Doc: "Adds an assistant message to a session without a run."}

	Chat = Event[ChatEvent]{Name: "chat", Scope: Read, Doc: "A run's reply so far, or its end."}
)

// ChatSendParams are the params of [ChatSend].
type ChatSendParams struct {
	SessionKey                    string       `json:"sessionKey" jsonschema:"minLength=1,maxLength=512"`
	AgentID                       string       `json:"agentId,omitzero"`
	Message                       string       `json:"message"`
	IdempotencyKey                string       `json:"idempotencyKey" jsonschema:"minLength=1"` // becomes the run's id
	Thinking                      string       `json:"thinking,omitzero"`
	Deliver                       bool         `json:"deliver,omitzero"`
	TimeoutMs                     int64        `json:"timeoutMs,omitzero" jsonschema:"minimum=0"`
	QueueMode                     string       `json:"queueMode,omitzero" jsonschema:"enum=steer,enum=followup,enum=collect,enum=interrupt"`
	Attachments                   []Attachment `json:"attachments,omitzero"`
	SuppressCommandInterpretation bool         `json:"suppressCommandInterpretation,omitzero"`
}

// Attachment is a file sent with a message.
type Attachment struct {
	Type     string `json:"type,omitzero"`
	MIMEType string `json:"mimeType,omitzero"`
	FileName string `json:"fileName,omitzero"`
	Content  string `json:"content,omitzero"` // base64
}

// RunStarted is the result of [ChatSend] and [SessionsSend].
type RunStarted struct {
	RunID  string `json:"runId"`
	Status string `json:"status"` // "started"; for a repeated key, "in_flight" or "ok"
}

// ChatHistoryParams are the params of [ChatHistory] and [ChatStartup].
type ChatHistoryParams struct {
	SessionKey string `json:"sessionKey" jsonschema:"minLength=1"`
	AgentID    string `json:"agentId,omitzero"`
	Limit      int    `json:"limit,omitzero" jsonschema:"minimum=1,maximum=1000"`      // 200 if unset
	Offset     int    `json:"offset,omitzero" jsonschema:"minimum=0"`                  // how many of the newest to skip
	MaxChars   int    `json:"maxChars,omitzero" jsonschema:"minimum=1,maximum=500000"` // of each text
}

// ChatHistoryResult is the result of [ChatHistory] and [ChatStartup].
type ChatHistoryResult struct {
	SessionKey    string        `json:"sessionKey"`
	SessionID     string        `json:"sessionId,omitzero"`
	Messages      List[Message] `json:"messages"`
	ThinkingLevel string        `json:"thinkingLevel,omitzero"`
	Defaults      ModelDefaults `json:"defaults"`
	SessionInfo   *Session      `json:"sessionInfo,omitzero"`
	HasMore       bool          `json:"hasMore,omitzero"`
	NextOffset    int           `json:"nextOffset,omitzero"`
	// PendingInputs, InFlightRun and FailedRun come with the newest page.
	PendingInputs []PendingInput `json:"pendingInputs,omitzero"`
	InFlightRun   *InFlightRun   `json:"inFlightRun,omitzero"`
	FailedRun     *FailedRun     `json:"failedRun,omitzero"`
}

// ChatImagesParams are the params of [ChatImages].
type ChatImagesParams struct {
	SessionKey string `json:"sessionKey" jsonschema:"minLength=1"`
	Seq        int64  `json:"seq" jsonschema:"minimum=1"`
}

// ChatImagesResult is the result of [ChatImages].
type ChatImagesResult struct {
	Images List[Content] `json:"images"`
}

// FailedRun is the session's last run, if a client of this process began it and it failed. The transcript does not tell of that.
type FailedRun struct {
	RunID        string `json:"runId"`
	ErrorMessage string `json:"errorMessage"`
	// Message is the question, unless the transcript has it.
	Message *Message `json:"message,omitzero"`
}

// PendingInput is a message that is stored, and not yet in the transcript.
type PendingInput struct {
	RunID   string  `json:"runId"`
	Message Message `json:"message"`
}

// InFlightRun is the run that is going on. Text and Logged are as in [AgentData].
type InFlightRun struct {
	RunID  string `json:"runId"`
	Seq    int    `json:"seq"` // of its last [AgentEvent]
	Text   string `json:"text"`
	Logged int    `json:"logged"`
}

// Message is one entry of a transcript.
type Message struct {
	Role       string        `json:"role" jsonschema:"enum=user,enum=assistant,enum=toolResult,enum=system"`
	Content    List[Content] `json:"content"`
	Timestamp  int64         `json:"timestamp,omitzero"`
	Seq        int64         `json:"seq,omitzero"` // its place in the transcript, from 1
	Provider   string        `json:"provider,omitzero"`
	Model      string        `json:"model,omitzero"`
	Usage      *TokenUsage   `json:"usage,omitzero"`
	StopReason string        `json:"stopReason,omitzero"`
	ToolCallID string        `json:"toolCallId,omitzero"`
	ToolName   string        `json:"toolName,omitzero"`
	IsError    bool          `json:"isError,omitzero"`
}

// Content is one part of a [Message].
type Content struct {
	Type      string          `json:"type" jsonschema:"enum=text,enum=thinking,enum=toolCall,enum=image,enum=audio,enum=file,enum=button"` // a button has a name, and the text that it sends
	Text      string          `json:"text,omitzero"`
	Thinking  string          `json:"thinking,omitzero"`
	ID        string          `json:"id,omitzero"`
	Name      string          `json:"name,omitzero"`
	Arguments json.RawMessage `json:"arguments,omitzero"`
	MIMEType  string          `json:"mimeType,omitzero"`
	Data      string          `json:"data,omitzero"` // base64; only in the final event of a run, and from chat.images
}

// TextMessage returns a message of one text.
func TextMessage(role, text string, timestamp int64) *Message {
	return &Message{Role: role, Content: List[Content]{{Type: "text", Text: text}}, Timestamp: timestamp}
}

// Text joins the message's text parts. It is empty for a nil message.
func (m *Message) Text() (text string) {
	if m != nil {
		for _, part := range m.Content {
			if part.Type == "text" {
				text += part.Text
			}
		}
	}
	return text
}

// ChatAbortParams are the params of [ChatAbort].
type ChatAbortParams struct {
	SessionKey string `json:"sessionKey" jsonschema:"minLength=1"`
	AgentID    string `json:"agentId,omitzero"`
	RunID      string `json:"runId,omitzero"`
}

// ChatAbortResult is the result of [ChatAbort].
type ChatAbortResult struct {
	OK      bool         `json:"ok"`
	Aborted bool         `json:"aborted"`
	RunIDs  List[string] `json:"runIds"`
}

// ChatInjectParams are the params of [ChatInject].
type ChatInjectParams struct {
	SessionKey string `json:"sessionKey" jsonschema:"minLength=1"`
	AgentID    string `json:"agentId,omitzero"`
	Message    string `json:"message" jsonschema:"minLength=1"`
	Label      string `json:"label,omitzero" jsonschema:"maxLength=100"`
}

// ChatInjectResult is the result of [ChatInject].
type ChatInjectResult struct {
	OK        bool   `json:"ok"`
	MessageID string `json:"messageId"`
}

// The states of a [ChatEvent].
const (
	ChatDelta   = "delta"
	ChatFinal   = "final"
	ChatAborted = "aborted"
	ChatError   = "error"
)

// ChatEvent is the payload of [Chat].
type ChatEvent struct {
	RunID        string      `json:"runId"`
	SessionKey   string      `json:"sessionKey"`
	AgentID      string      `json:"agentId,omitzero"`
	Seq          int         `json:"seq"` // counts within the run
	State        string      `json:"state" jsonschema:"enum=delta,enum=final,enum=aborted,enum=error"`
	Message      *Message    `json:"message,omitzero"`   // the whole reply so far
	DeltaText    string      `json:"deltaText,omitzero"` // what is new; a delta must have it
	Replace      bool        `json:"replace,omitzero"`   // DeltaText is the whole text
	Usage        *TokenUsage `json:"usage,omitzero"`
	StopReason   string      `json:"stopReason,omitzero"`
	ErrorMessage string      `json:"errorMessage,omitzero"`
	ErrorKind    string      `json:"errorKind,omitzero" jsonschema:"enum=refusal,enum=timeout,enum=rate_limit,enum=context_length,enum=unknown"`
}
