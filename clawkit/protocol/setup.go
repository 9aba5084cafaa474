package protocol

// Setting up a gateway. Each step is tested before it is saved. OpenClaw has none of these.
var (
	SetupStatus    = Method[Empty, SetupStatusResult]{Name: "setup.status", Scope: Read, Doc: "Tells what is set up, and what can be chosen."}
	SetupModel     = Method[SetupModelParams, SetupResult]{Name: "setup.model", Scope: Admin, Doc: "Tests a model, and makes it the default."}
	SetupOwner     = Method[SenderRef, SetupResult]{Name: "setup.owner", Scope: Admin, Doc: "Names an owner in the config, and admits them."}
	ChannelsAdd    = Method[ChannelsAddParams, SetupResult]{Name: "channels.add", Scope: Admin, Doc: "Tests a chat account, links it if it needs that, and saves it."}
	ChannelsRemove = Method[AccountRef, SetupResult]{Name: "channels.remove", Scope: Admin, Doc: "Turns a chat account off. Its settings stay."}

	ChannelLogin = Event[ChannelLoginEvent]{Name: "channels.login", Scope: Admin, Doc: "A step of linking an account, for the connection that called `channels.add`."}
)

// People who are not in the config, and ask to be let in. OpenClaw has none of these.
var (
	SendersList    = Method[Empty, SendersListResult]{Name: "senders.list", Scope: Pairing, Doc: "Lists the senders who wait for approval, and those who have it."}
	SendersApprove = Method[SendersApproveParams, PairedSender]{Name: "senders.approve", Scope: Admin, Doc: "Lets in the sender who holds a code."}
	SendersRevoke  = Method[SenderRef, SenderRef]{Name: "senders.revoke", Scope: Admin, Doc: "Takes back a sender's approval or request."}
)

// SetupStatusResult is the result of [SetupStatus].
type SetupStatusResult struct {
	Model     string               `json:"model,omitzero"` // the default agent's, if it has one
	HasOwner  bool                 `json:"hasOwner"`
	Import    string               `json:"import,omitzero"` // the command to run, while OpenClaw's state waits to be imported
	Providers List[ProviderChoice] `json:"providers"`
	Apps      List[AppChoice]      `json:"apps"`
}

// ProviderChoice is a provider of models.
type ProviderChoice struct {
	ID         string `json:"id"`
	UsualModel string `json:"usualModel,omitzero"`
}

// AppChoice is a chat app, and what an account of it needs.
type AppChoice struct {
	ID     string         `json:"id"`
	Advice string         `json:"advice,omitzero"` // where to get the credentials
	Links  bool           `json:"links,omitzero"`  // it logs in by a QR code or the like
	Fields List[AppField] `json:"fields"`
}

// AppField is one setting of an account.
type AppField struct {
	Key      string `json:"key"`
	Help     string `json:"help,omitzero"`
	Secret   bool   `json:"secret,omitzero"`
	Required bool   `json:"required,omitzero"`
	Advanced bool   `json:"advanced,omitzero"`
}

// SetupModelParams are the params of [SetupModel].
type SetupModelParams struct {
	Provider string `json:"provider" jsonschema:"minLength=1"` // or "custom", with BaseURL
	Model    string `json:"model,omitzero"`                    // the provider's usual one if unset
	APIKey   string `json:"apiKey,omitzero"`
	BaseURL  string `json:"baseUrl,omitzero"`
}

// SetupResult says, for a person, what a step has done.
type SetupResult struct {
	Report string `json:"report"`
}

// AccountRef names an account of a chat app.
type AccountRef struct {
	Channel   string `json:"channel" jsonschema:"minLength=1"`
	AccountID string `json:"accountId,omitzero"`
}

// ChannelsAddParams are the params of [ChannelsAdd].
type ChannelsAddParams struct {
	AccountRef
	Settings map[string]string `json:"settings,omitzero"`
	// Agreed holds the questions to which the user has said yes. See [ConfirmationRequired].
	Agreed []string `json:"agreed,omitzero"`
}

// ChannelLoginEvent is the payload of [ChannelLogin].
type ChannelLoginEvent struct {
	Text string `json:"text,omitzero"`
	QR   string `json:"qr,omitzero"` // what a QR code is to hold
}

// SenderRef names a person in a chat app.
type SenderRef struct {
	AccountRef
	SenderID string `json:"senderId" jsonschema:"minLength=1"`
}

// PairedSender is a person who has asked to be let in.
type PairedSender struct {
	SenderRef
	Name     string `json:"name,omitzero"` // their own word
	Code     string `json:"code,omitzero"`
	TS       int64  `json:"ts"`
	Approved bool   `json:"approved"`
	Owner    bool   `json:"owner"`
}

// SendersListResult is the result of [SendersList].
type SendersListResult struct {
	Senders List[PairedSender] `json:"senders"`
}

// SendersApproveParams are the params of [SendersApprove].
type SendersApproveParams struct {
	Channel string `json:"channel" jsonschema:"minLength=1"`
	Code    string `json:"code" jsonschema:"minLength=1"`
	Owner   bool   `json:"owner,omitzero"`
}
