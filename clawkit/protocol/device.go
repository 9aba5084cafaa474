package protocol

// Pairing of devices. A caller who logged in with a device token and is no admin manages only that device.
var (
	DevicePairList    = Method[Empty, DevicePairListResult]{Name: "device.pair.list", Scope: Pairing, Doc: "Lists pairing requests and paired devices."}
	DevicePairApprove = Method[PairRequestParams, DevicePairApproveResult]{Name: "device.pair.approve", Scope: Pairing, Doc: "Grants a request. The caller must hold every scope that it asks for."}
	DevicePairReject  = Method[PairRequestParams, DevicePairRejectResult]{Name: "device.pair.reject", Scope: Pairing, Doc: "Drops a request."}
	DevicePairRemove  = Method[DeviceRef, DeviceRef]{Name: "device.pair.remove", Scope: Pairing, Doc: "Forgets a device and closes its connections."}
	DeviceInvite      = Method[Empty, Invitation]{Name: "device.invite", Scope: Admin, Doc: "Makes a `bootstrapToken`, with which one operator's device can log in and is approved."}
	DeviceTokenRotate = Method[DeviceTokenRotateParams, DeviceTokenRotateResult]{Name: "device.token.rotate", Scope: Pairing, Doc: "Replaces a device's token. Only that device is told the new one."}
	DeviceTokenRevoke = Method[DeviceTokenRevokeParams, DeviceTokenRevokeResult]{Name: "device.token.revoke", Scope: Pairing, Doc: "Withdraws a role and its token from a device, until it pairs again."}

	DevicePairRequested = Event[PairRequest]{Name: "device.pair.requested", Scope: Pairing, Doc: "A device waits for approval, for five minutes."}
	DevicePairResolved  = Event[PairResolvedEvent]{Name: "device.pair.resolved", Scope: Pairing, Doc: "A pairing request was approved or rejected."}
)

// DeviceInfo describes a device. Only its id and key are proven.
type DeviceInfo struct {
	DeviceID     string `json:"deviceId"`
	PublicKey    string `json:"publicKey"`
	DisplayName  string `json:"displayName,omitzero"`
	Platform     string `json:"platform,omitzero"`
	DeviceFamily string `json:"deviceFamily,omitzero"`
	ClientID     string `json:"clientId,omitzero"`
	ClientMode   string `json:"clientMode,omitzero"`
	RemoteIP     string `json:"remoteIp,omitzero"`
}

// PairRequest is a device that waits for approval.
type PairRequest struct {
	RequestID string `json:"requestId"`
	DeviceInfo
	Role     Role   `json:"role,omitzero"`
	Scopes   Scopes `json:"scopes,omitzero"`
	IsRepair bool   `json:"isRepair,omitzero"` // the device is paired, and asks for more
	TS       int64  `json:"ts"`
}

// PairedDevice is a device that was approved.
type PairedDevice struct {
	DeviceInfo
	Roles        List[Role]        `json:"roles"`
	Scopes       Scopes            `json:"scopes"`
	Tokens       List[DeviceToken] `json:"tokens"`
	CreatedAtMs  int64             `json:"createdAtMs"`
	ApprovedAtMs int64             `json:"approvedAtMs"`
}

// DeviceToken describes the token of a device's role, without the secret.
type DeviceToken struct {
	Role        Role   `json:"role"`
	Scopes      Scopes `json:"scopes"`
	CreatedAtMs int64  `json:"createdAtMs"`
	RotatedAtMs int64  `json:"rotatedAtMs,omitzero"`
	RevokedAtMs int64  `json:"revokedAtMs,omitzero"`
}

// DevicePairListResult is the result of [DevicePairList].
type DevicePairListResult struct {
	Pending List[PairRequest]  `json:"pending"`
	Paired  List[PairedDevice] `json:"paired"`
}

// PairRequestParams names a pairing request.
type PairRequestParams struct {
	RequestID string `json:"requestId" jsonschema:"minLength=1"`
}

// DevicePairApproveResult is the result of [DevicePairApprove].
type DevicePairApproveResult struct {
	RequestID string       `json:"requestId"`
	Device    PairedDevice `json:"device"`
}

// DevicePairRejectResult is the result of [DevicePairReject].
type DevicePairRejectResult struct {
	RequestID string `json:"requestId"`
	DeviceID  string `json:"deviceId"`
}

// DeviceRef names a device.
type DeviceRef struct {
	DeviceID string `json:"deviceId" jsonschema:"minLength=1"`
}

// DeviceTokenRotateParams are the params of [DeviceTokenRotate].
type DeviceTokenRotateParams struct {
	DeviceID string `json:"deviceId" jsonschema:"minLength=1"`
	Role     Role   `json:"role" jsonschema:"minLength=1"`
	Scopes   Scopes `json:"scopes,omitzero"` // narrows the token
}

// DeviceTokenRotateResult is the result of [DeviceTokenRotate].
type DeviceTokenRotateResult struct {
	DeviceID      string `json:"deviceId"`
	Role          Role   `json:"role"`
	Token         string `json:"token,omitzero"`
	Scopes        Scopes `json:"scopes"`
	RotatedAtMs   int64  `json:"rotatedAtMs"`
	TokenDelivery string `json:"tokenDelivery,omitzero" jsonschema:"enum=in-band,enum=withheld-cross-device"`
}

// DeviceTokenRevokeParams are the params of [DeviceTokenRevoke].
type DeviceTokenRevokeParams struct {
	DeviceID string `json:"deviceId" jsonschema:"minLength=1"`
	Role     Role   `json:"role" jsonschema:"minLength=1"`
}

// DeviceTokenRevokeResult is the result of [DeviceTokenRevoke].
type DeviceTokenRevokeResult struct {
	DeviceID    string `json:"deviceId"`
	Role        Role   `json:"role"`
	RevokedAtMs int64  `json:"revokedAtMs"`
}

// PairResolvedEvent is the payload of [DevicePairResolved].
type PairResolvedEvent struct {
	RequestID string `json:"requestId"`
	DeviceID  string `json:"deviceId"`
	Decision  string `json:"decision" jsonschema:"enum=approved,enum=rejected"`
	TS        int64  `json:"ts"`
}

// Invitation is the result of [DeviceInvite].
type Invitation struct {
	Token       string `json:"token"`
	ExpiresAtMs int64  `json:"expiresAtMs"`
	// URL, if the gateway has a Control UI, opens that and logs in.
	URL string `json:"url,omitzero"`
}
