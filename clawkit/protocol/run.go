package protocol

import "encoding/json"

// Running an agent from a program, and sending to a chat app.
var (
	Agent = Method[AgentParams, AgentResult]{Name: "agent", Scope: Write, Ordered: true, Doc: "Runs an agent. It answers twice under one id: `accepted` at once, then the outcome.",
		Ignored: "expectedExistingSessionId groupId groupChannel groupSpace bestEffortDeliver lane cwd cleanupBundleMcpOnRunEnd modelRun promptMode bootstrapContextMode bootstrapContextRunKind acpTurnSource internalRuntimeHandoffId internalExecutionIdentityRetry internalExecutionIdentityRecoveryAttempt execApprovalFollowupExpectedSessionId internalEvents inputProvenance suppressPromptPersistence sessionEffects sourceReplyDeliveryMode swarmCollector swarmOutputSchema forceRestartSafeTools forceCodeModeTools voiceWakeTrigger"}
	AgentWait = Method[AgentWaitParams, AgentWaitResult]{Name: "agent.wait", Scope: Write, Doc: "Waits for a run to end."}
	Send      = Method[SendParams, SendResult]{Name: "send", Scope: Write, Ordered: true, Doc: "Sends a message to a chat, without a run.",
		Ignored: "buffer filename contentType asVoice gifPlayback forceDocument silent parseMode"}

	AgentStream = Event[AgentEvent]{Name: "agent", Scope: Read, Doc: "A step of a run. The `tool` stream needs the capability `tool-events`."}
)

// StatusAccepted marks the first of two replies to one request.
const StatusAccepted = "accepted"

// AgentParams are the params of [Agent].
type AgentParams struct {
	Message           string       `json:"message" jsonschema:"minLength=1"`
	IdempotencyKey    string       `json:"idempotencyKey" jsonschema:"minLength=1"` // becomes the run's id
	AgentID           string       `json:"agentId,omitzero"`
	SessionKey        string       `json:"sessionKey,omitzero"`
	SessionID         string       `json:"sessionId,omitzero"`
	Label             string       `json:"label,omitzero"`
	Provider          string       `json:"provider,omitzero"`
	Model             string       `json:"model,omitzero"`
	Thinking          string       `json:"thinking,omitzero"`
	Timeout           int          `json:"timeout,omitzero" jsonschema:"minimum=0"` // in seconds
	ExtraSystemPrompt string       `json:"extraSystemPrompt,omitzero"`
	Attachments       []Attachment `json:"attachments,omitzero"`
	Deliver           bool         `json:"deliver,omitzero"`
	Channel           string       `json:"channel,omitzero"`
	AccountID         string       `json:"accountId,omitzero"`
	To                string       `json:"to,omitzero"`
	ThreadID          string       `json:"threadId,omitzero"`
	ReplyChannel      string       `json:"replyChannel,omitzero"`
	ReplyAccountID    string       `json:"replyAccountId,omitzero"`
	ReplyTo           string       `json:"replyTo,omitzero"`
}

// AgentResult is either reply to [Agent].
type AgentResult struct {
	RunID      string     `json:"runId"`
	Status     string     `json:"status" jsonschema:"enum=accepted,enum=in_flight,enum=ok,enum=error,enum=timeout"`
	SessionKey string     `json:"sessionKey,omitzero"`
	AcceptedAt int64      `json:"acceptedAt,omitzero"`
	Summary    string     `json:"summary,omitzero"`
	Result     *RunOutput `json:"result,omitzero"`
}

// RunOutput is what a run produced.
type RunOutput struct {
	Payloads List[RunPayload] `json:"payloads"`
	Meta     RunMeta          `json:"meta"`
}

// RunPayload is one message of a reply.
type RunPayload struct {
	Text      string   `json:"text"`
	MediaURLs []string `json:"mediaUrls,omitzero"`
}

// RunMeta describes a finished run.
type RunMeta struct {
	DurationMs int64    `json:"durationMs"`
	Aborted    bool     `json:"aborted,omitzero"`
	AgentMeta  RunModel `json:"agentMeta,omitzero"`
}

// RunModel says which model answered, and what it used.
type RunModel struct {
	SessionID string      `json:"sessionId,omitzero"`
	Provider  string      `json:"provider,omitzero"`
	Model     string      `json:"model,omitzero"`
	Usage     *TokenUsage `json:"usage,omitzero"`
}

// AgentWaitParams are the params of [AgentWait].
type AgentWaitParams struct {
	RunID     string `json:"runId" jsonschema:"minLength=1"`
	TimeoutMs *int64 `json:"timeoutMs,omitzero" jsonschema:"minimum=0"` // 30 seconds if unset
}

// AgentWaitResult is the result of [AgentWait].
type AgentWaitResult struct {
	RunID     string `json:"runId"`
	Status    string `json:"status" jsonschema:"enum=ok,enum=error,enum=timeout"`
	StartedAt int64  `json:"startedAt,omitzero"`
	EndedAt   int64  `json:"endedAt,omitzero"`
	Error     string `json:"error,omitzero"`
}

// AgentEvent is the payload of [AgentStream].
type AgentEvent struct {
	RunID  string    `json:"runId"`
	Seq    int       `json:"seq"` // counts within the run
	Stream string    `json:"stream" jsonschema:"enum=lifecycle,enum=assistant,enum=tool,enum=compaction,enum=fallback"`
	TS     int64     `json:"ts"`
	Data   AgentData `json:"data"`
}

// AgentData holds the fields of every stream of an [AgentEvent].
type AgentData struct {
	// SessionKey is here, as OpenClaw's schema allows no more fields in the event itself.
	SessionKey string `json:"sessionKey,omitzero"`

	Phase     string `json:"phase,omitzero"` // lifecycle: start, end or error; tool: start, update or result
	StartedAt int64  `json:"startedAt,omitzero"`
	EndedAt   int64  `json:"endedAt,omitzero"`
	Aborted   bool   `json:"aborted,omitzero"`
	Aside     bool   `json:"aside,omitzero"` // at the start: it runs beside the session's own run, and leaves nothing in the transcript
	Error     string `json:"error,omitzero"`

	Text    string `json:"text,omitzero"` // the whole reply so far
	Delta   string `json:"delta,omitzero"`
	Replace bool   `json:"replace,omitzero"`
	Logged  int    `json:"logged,omitzero"` // how many UTF-16 units at the start of Text are in the transcript

	Model string `json:"model,omitzero"` // fallback: the one whose call failed, with the class of its Error

	Name       string          `json:"name,omitzero"`
	ToolCallID string          `json:"toolCallId,omitzero"`
	Args       json.RawMessage `json:"args,omitzero"`
	Result     any             `json:"result,omitzero"`
	IsError    bool            `json:"isError,omitzero"`
}

// SendParams are the params of [Send].
type SendParams struct {
	To             string   `json:"to" jsonschema:"minLength=1"`
	IdempotencyKey string   `json:"idempotencyKey" jsonschema:"minLength=1"`
	Message        string   `json:"message,omitzero"`
	MediaURL       string   `json:"mediaUrl,omitzero"`
	MediaURLs      []string `json:"mediaUrls,omitzero"`
	Channel        string   `json:"channel,omitzero"`
	AccountID      string   `json:"accountId,omitzero"`
	ThreadID       string   `json:"threadId,omitzero"`
	ReplyToID      string   `json:"replyToId,omitzero"`
	AgentID        string   `json:"agentId,omitzero"`
	SessionKey     string   `json:"sessionKey,omitzero"`
}

// SendResult is the result of [Send].
type SendResult struct {
	RunID     string `json:"runId"`
	MessageID string `json:"messageId"`
	Channel   string `json:"channel"`
}
