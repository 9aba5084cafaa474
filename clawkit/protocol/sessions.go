package protocol

const ignoredByList = "requireLastInteraction sortBy includeGlobal includeUnknown configuredAgentsOnly boardFace creatorId ownerId ownerFirst involvingMe involvingProfileId includePeople spawnedBy archived activeOnly excludeSubagents excludeCron excludeSystem includeActivitySummary projectId workspaceDir group pinned hasBoard profileRelation"

// Finding and watching sessions.
var (
	SessionsList                = Method[SessionsListParams, SessionsListResult]{Name: "sessions.list", Scope: Read, Doc: "Lists sessions, the latest first.", Ignored: ignoredByList}
	SessionsSubscribe           = Method[SessionsListParams, SessionsSubscribeResult]{Name: "sessions.subscribe", Scope: Read, Ordered: true, Doc: "Asks for `sessions.changed` events. With params, it also lists.", Ignored: ignoredByList}
	SessionsMessagesSubscribe   = Method[SessionRef, Subscription]{Name: "sessions.messages.subscribe", Scope: Read, Ordered: true, Doc: "Asks for a session's `session.message` events.", Ignored: "includeApprovals"}
	SessionsMessagesUnsubscribe = Method[SessionRef, Subscription]{Name: "sessions.messages.unsubscribe", Scope: Read, Ordered: true, Doc: "Ends that subscription."}
	SessionsDescribe            = Method[SessionsDescribeParams, SessionsDescribeResult]{Name: "sessions.describe", Scope: Read, Doc: "Returns one session, or null."}
	SessionsResolve             = Method[SessionsResolveParams, SessionsResolveResult]{Name: "sessions.resolve", Scope: Read, Doc: "Finds a session's full key by key, id or label.",
		Ignored: "shortId slugHint spawnedBy includeGlobal includeUnknown reference"}
	SessionsSearch = Method[SessionsSearchParams, SessionsSearchResult]{Name: "sessions.search", Scope: Read, Doc: "Finds words in what was said since each session's last reset, the latest sessions first. It looks for two seconds at most."}
	SessionsExport = Method[SessionRef, SessionsExportResult]{Name: "sessions.export", Scope: Read, Doc: "Returns a session's whole log as Markdown."}

	SessionsChanged = Event[SessionsChangedEvent]{Name: "sessions.changed", Scope: Read, Doc: "A session changed. For those who called `sessions.subscribe`."}
	SessionMessage  = Event[SessionMessageEvent]{Name: "session.message", Scope: Read, Doc: "A transcript grew. For that session's subscribers."}
)

// Session is one conversation.
type Session struct {
	Key                string  `json:"key"`
	Kind               string  `json:"kind" jsonschema:"enum=direct,enum=group,enum=global,enum=unknown"`
	SessionID          string  `json:"sessionId,omitzero"`
	AgentID            string  `json:"agentId,omitzero"`
	Channel            string  `json:"channel,omitzero"`
	UpdatedAt          int64   `json:"updatedAt,omitzero"`
	Label              string  `json:"label,omitzero"`
	DisplayName        string  `json:"displayName,omitzero"`
	DerivedTitle       string  `json:"derivedTitle,omitzero"`
	LastMessagePreview string  `json:"lastMessagePreview,omitzero"`
	Model              string  `json:"model,omitzero"`
	ModelProvider      string  `json:"modelProvider,omitzero"`
	ThinkingLevel      string  `json:"thinkingLevel,omitzero"`
	VerboseLevel       string  `json:"verboseLevel,omitzero"`
	ReasoningLevel     string  `json:"reasoningLevel,omitzero"`
	SendPolicy         string  `json:"sendPolicy,omitzero"`
	InputTokens        int64   `json:"inputTokens,omitzero"`
	OutputTokens       int64   `json:"outputTokens,omitzero"`
	TotalTokens        int64   `json:"totalTokens,omitzero"`
	ContextTokens      int64   `json:"contextTokens,omitzero"`
	EstimatedCostUSD   float64 `json:"estimatedCostUsd,omitzero"`
	HasActiveRun       bool    `json:"hasActiveRun"`
}

// ModelDefaults is the model of a session that chose none.
type ModelDefaults struct {
	ModelProvider string `json:"modelProvider,omitzero"`
	Model         string `json:"model,omitzero"`
	ContextTokens int64  `json:"contextTokens,omitzero"`
}

// SessionRef names a session.
type SessionRef struct {
	Key     string `json:"key" jsonschema:"minLength=1"`
	AgentID string `json:"agentId,omitzero"`
}

// SessionsListParams are the params of [SessionsList] and [SessionsSubscribe].
type SessionsListParams struct {
	Limit                int    `json:"limit,omitzero" jsonschema:"minimum=1"`
	Offset               int    `json:"offset,omitzero" jsonschema:"minimum=0"`
	ActiveMinutes        int    `json:"activeMinutes,omitzero" jsonschema:"minimum=1"`
	AgentID              string `json:"agentId,omitzero"`
	Label                string `json:"label,omitzero"`
	Search               string `json:"search,omitzero"`
	IncludeLastMessage   bool   `json:"includeLastMessage,omitzero"`
	IncludeDerivedTitles bool   `json:"includeDerivedTitles,omitzero"`
}

// SessionsListResult is the result of [SessionsList].
type SessionsListResult struct {
	TS         int64         `json:"ts"`
	Path       string        `json:"path"`
	Count      int           `json:"count"`
	TotalCount int           `json:"totalCount"`
	HasMore    bool          `json:"hasMore"`
	NextOffset int           `json:"nextOffset,omitzero"`
	Defaults   ModelDefaults `json:"defaults"`
	Sessions   List[Session] `json:"sessions"`
}

// SessionsSubscribeResult is the result of [SessionsSubscribe].
type SessionsSubscribeResult struct {
	Subscribed bool                `json:"subscribed"`
	List       *SessionsListResult `json:"list,omitzero"`
}

// Subscription is the result of [SessionsMessagesSubscribe] and [SessionsMessagesUnsubscribe].
type Subscription struct {
	Subscribed bool   `json:"subscribed"`
	Key        string `json:"key"` // in full
}

// SessionsDescribeParams are the params of [SessionsDescribe].
type SessionsDescribeParams struct {
	Key                  string `json:"key" jsonschema:"minLength=1"`
	AgentID              string `json:"agentId,omitzero"`
	IncludeLastMessage   bool   `json:"includeLastMessage,omitzero"`
	IncludeDerivedTitles bool   `json:"includeDerivedTitles,omitzero"`
}

// SessionsDescribeResult is the result of [SessionsDescribe].
type SessionsDescribeResult struct {
	Session *Session `json:"session" jsonschema:"nullable"`
}

// SessionsResolveParams are the params of [SessionsResolve].
type SessionsResolveParams struct {
	Key          string `json:"key,omitzero"`
	SessionID    string `json:"sessionId,omitzero"`
	Label        string `json:"label,omitzero"`
	AgentID      string `json:"agentId,omitzero"`
	AllowMissing bool   `json:"allowMissing,omitzero"` // answer ok:false in place of an error
}

// SessionsResolveResult is the result of [SessionsResolve]. With OK, Key and AgentID are both set.
type SessionsResolveResult struct {
	OK      bool   `json:"ok"`
	Key     string `json:"key,omitzero"`
	AgentID string `json:"agentId,omitzero"`
}

// SessionsSearchParams are the params of [SessionsSearch].
type SessionsSearchParams struct {
	Query       string   `json:"query" jsonschema:"minLength=1,maxLength=4096"`
	AgentID     string   `json:"agentId,omitzero"`
	SessionKeys []string `json:"sessionKeys,omitzero"`
	Limit       int      `json:"limit,omitzero" jsonschema:"minimum=1,maximum=25"`
}

// SessionsSearchResult is the result of [SessionsSearch].
type SessionsSearchResult struct {
	Results   List[SearchHit] `json:"results"`
	Truncated bool            `json:"truncated,omitzero"`
}

// SearchHit is a message that holds every word of a query.
type SearchHit struct {
	SessionKey string  `json:"sessionKey"`
	SessionID  string  `json:"sessionId"`
	MessageID  string  `json:"messageId"`
	Role       string  `json:"role" jsonschema:"enum=user,enum=assistant"`
	Timestamp  int64   `json:"timestamp"`
	Snippet    string  `json:"snippet"`
	Score      float64 `json:"score"` // always 1
}

// SessionsExportResult is the result of [SessionsExport].
type SessionsExportResult struct {
	Key      string `json:"key"`
	Markdown string `json:"markdown"`
}

// SessionsChangedEvent is the payload of [SessionsChanged].
type SessionsChangedEvent struct {
	SessionKey string   `json:"sessionKey"`
	AgentID    string   `json:"agentId,omitzero"`
	SessionID  string   `json:"sessionId,omitzero"`
	Reason     string   `json:"reason"`
	TS         int64    `json:"ts"`
	Session    *Session `json:"session,omitzero"`
}

// SessionMessageEvent is the payload of [SessionMessage].
type SessionMessageEvent struct {
	SessionKey string  `json:"sessionKey"`
	AgentID    string  `json:"agentId,omitzero"`
	Message    Message `json:"message"`
	MessageID  string  `json:"messageId,omitzero"`
	MessageSeq int64   `json:"messageSeq,omitzero"`
	RunID      string  `json:"runId,omitzero"`
}
