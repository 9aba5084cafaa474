package oldstate

import (
	"encoding/json"
	"strings"
)

// Event is one entry of a transcript.
type Event struct {
	link
	// Number counts from 1, in the order of storage.
	Number int `json:"-"`
	// Kept is whether a later compaction or reset keeps the messages from here on, and KeepFrom is the Number of that event.
	Kept     bool `json:"-"`
	KeepFrom int  `json:"-"`
	// AfterDamage is whether what came just before it could not be read.
	AfterDamage bool `json:"-"`

	Timestamp Time
	Message   Message
	Summary   string  // of a compaction or a branch_summary
	Content   Content // of a custom_message
	Details   details
}

// Message is what an event of the type "message" holds.
type Message struct {
	Role               string
	Content            Content
	Timestamp          Time
	ExcludeFromContext bool
	Details            details

	Provider, Model, StopReason string

	ToolCallID, ToolName string
	IsError              bool

	Command, Output string // of a bashExecution

	Origin struct {
		SenderID       ID
		SenderName     string
		SenderIsOwner  *bool
		SenderIdentity struct{ AccountID string }
		Transport      struct{ Channel string }
	} `json:"__openclaw"`
}

// details are a tool's or a plugin's own, and of any type.
type details struct{ RuntimeContextCarrier bool }

func (d *details) UnmarshalJSON(text []byte) error {
	type fields details
	if len(text) < 1<<10 { // the mark comes nearly alone, and a tool's details can be large
		_ = json.Unmarshal(text, (*fields)(d))
	}
	return nil
}

// Content is written as blocks, or as the text of one.
type Content []Block

// Block is a text, an image, a toolCall, or something that only its provider understands.
type Block struct {
	Type, Text     string
	Data, MimeType string
	ID, Name       string
	Arguments      json.RawMessage
}

// UnmarshalJSON reads both forms.
func (c *Content) UnmarshalJSON(text []byte) error {
	if text[0] != '"' {
		return json.Unmarshal(text, (*[]Block)(c))
	}
	*c = Content{{Type: "text"}}
	return json.Unmarshal(text, &(*c)[0].Text)
}

// Text joins the blocks of text.
func (c Content) Text() string {
	var texts []string
	for _, block := range c {
		if block.Type == "text" && block.Text != "" {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n")
}
