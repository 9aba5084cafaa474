package protocol

// Finding out what became of a message. OpenClaw has none of these.
var (
	MessagesWhy      = Method[MessagesWhyParams, MessagesWhyResult]{Name: "messages.why", Scope: Read, Doc: "Tells what happened to recent messages, step by step."}
	DeadLettersList  = Method[Empty, DeadLettersListResult]{Name: "deadletters.list", Scope: Read, Doc: "Lists the replies that could not be sent."}
	DeadLettersRetry = Method[DeadLettersRetryParams, DeadLettersRetryResult]{Name: "deadletters.retry", Scope: Write, Doc: "Queues one of them again, or all."}
)

// MessagesWhyParams are the params of [MessagesWhy].
type MessagesWhyParams struct {
	Query string `json:"query,omitzero"` // a chat, a sender, or a message's id or words
	Limit int    `json:"limit,omitzero" jsonschema:"minimum=1"`
}

// MessagesWhyResult is the result of [MessagesWhy].
type MessagesWhyResult struct {
	Messages List[TracedMessage] `json:"messages"`
}

// TracedMessage is a message that arrived, and what was done with it.
type TracedMessage struct {
	TS         int64           `json:"ts"`
	Channel    string          `json:"channel"`
	AccountID  string          `json:"accountId"`
	Chat       string          `json:"chat"`
	ID         string          `json:"id"`
	Sender     string          `json:"sender"`
	Preview    string          `json:"preview"`
	SessionKey string          `json:"sessionKey"`
	Steps      List[TraceStep] `json:"steps"`
}

// TraceStep is one thing that happened to a message.
type TraceStep struct {
	TS     int64  `json:"ts"`
	Stage  string `json:"stage"`
	Detail string `json:"detail"`
}

// DeadLettersListResult is the result of [DeadLettersList].
type DeadLettersListResult struct {
	Letters List[DeadLetter] `json:"letters"`
}

// DeadLetter is a reply that was given up.
type DeadLetter struct {
	ID        int64  `json:"id"`
	TS        int64  `json:"ts"`
	Channel   string `json:"channel"`
	AccountID string `json:"accountId"`
	Chat      string `json:"chat"`
	Answers   string `json:"answers,omitzero"` // the id of the message that it is the reply to
	Text      string `json:"text"`
	Reason    string `json:"reason"`
}

// DeadLettersRetryParams are the params of [DeadLettersRetry].
type DeadLettersRetryParams struct {
	ID  int64 `json:"id,omitzero" jsonschema:"minimum=1"`
	All bool  `json:"all,omitzero"`
}

// DeadLettersRetryResult is the result of [DeadLettersRetry].
type DeadLettersRetryResult struct {
	Retried int `json:"retried"`
}
