package protocol

import "fmt"

// Code classes an [Error].
type Code string

// The error codes.
const (
	InvalidRequest   Code = "INVALID_REQUEST" // bad params, an unknown method or a failed login
	NotPaired        Code = "NOT_PAIRED"
	Forbidden        Code = "FORBIDDEN"
	Unavailable      Code = "UNAVAILABLE" // the server could not do it
	ApprovalNotFound Code = "APPROVAL_NOT_FOUND"
)

// Cause says exactly why a request was refused.
type Cause string

// The causes.
const (
	ScopeMissing          Cause = "MISSING_SCOPE"
	PairingRequired       Cause = "PAIRING_REQUIRED"
	ProtocolMismatch      Cause = "PROTOCOL_MISMATCH"
	Unauthorized          Cause = "AUTH_UNAUTHORIZED"
	RateLimited           Cause = "AUTH_RATE_LIMITED"
	ScopeMismatch         Cause = "AUTH_SCOPE_MISMATCH"
	DeviceTokenMismatch   Cause = "AUTH_DEVICE_TOKEN_MISMATCH"
	BootstrapTokenInvalid Cause = "AUTH_BOOTSTRAP_TOKEN_INVALID"
	TokenMissing          Cause = "AUTH_TOKEN_MISSING"
	TokenMismatch         Cause = "AUTH_TOKEN_MISMATCH"
	TokenNotConfigured    Cause = "AUTH_TOKEN_NOT_CONFIGURED"
	PasswordMissing       Cause = "AUTH_PASSWORD_MISSING"
	PasswordMismatch      Cause = "AUTH_PASSWORD_MISMATCH"
	PasswordNotConfigured Cause = "AUTH_PASSWORD_NOT_CONFIGURED"
	DeviceRequired        Cause = "DEVICE_IDENTITY_REQUIRED"
	UIDeviceRequired      Cause = "CONTROL_UI_DEVICE_IDENTITY_REQUIRED"
	OriginNotAllowed      Cause = "CONTROL_UI_ORIGIN_NOT_ALLOWED"
	NonceRequired         Cause = "DEVICE_AUTH_NONCE_REQUIRED"
	NonceMismatch         Cause = "DEVICE_AUTH_NONCE_MISMATCH"
	SignatureInvalid      Cause = "DEVICE_AUTH_SIGNATURE_INVALID"
	SignatureExpired      Cause = "DEVICE_AUTH_SIGNATURE_EXPIRED"
	DeviceIDMismatch      Cause = "DEVICE_AUTH_DEVICE_ID_MISMATCH"
	PublicKeyInvalid      Cause = "DEVICE_AUTH_PUBLIC_KEY_INVALID"

	// ConfirmationRequired has a question for the user as its reason.
	ConfirmationRequired Cause = "CONFIRMATION_REQUIRED"
)

// Error is a failed request, as it goes over the wire.
type Error struct {
	Code         Code    `json:"code"`
	Message      string  `json:"message"`
	Details      Details `json:"details,omitzero"`
	Retryable    bool    `json:"retryable,omitzero"`
	RetryAfterMs int64   `json:"retryAfterMs,omitzero"`
}

// Details is what a program needs to act on an [Error].
type Details struct {
	Code                    Cause         `json:"code,omitzero"`
	Reason                  string        `json:"reason,omitzero"`
	RequestID               string        `json:"requestId,omitzero"` // the pairing request to approve
	DeviceID                string        `json:"deviceId,omitzero"`
	MissingScope            Scope         `json:"missingScope,omitzero"`
	RequiredScopes          []Scope       `json:"requiredScopes,omitzero"`
	ExpectedProtocol        int           `json:"expectedProtocol,omitzero"`
	CanRetryWithDeviceToken *bool         `json:"canRetryWithDeviceToken,omitzero"`
	RecommendedNextStep     string        `json:"recommendedNextStep,omitzero"`
	Issues                  []ConfigIssue `json:"issues,omitzero"` // why a config was refused
}

// ConfigIssue is one fault in a config.
type ConfigIssue struct {
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error with a code and a formatted message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Refusal returns an [InvalidRequest] error with a cause.
func Refusal(cause Cause, message string) *Error {
	return &Error{Code: InvalidRequest, Message: message, Details: Details{Code: cause}}
}

// MissingScope returns the error for a caller who lacks a scope.
func MissingScope(scope Scope) *Error {
	return &Error{Code: Forbidden, Message: "missing scope: " + string(scope),
		Details: Details{Code: ScopeMissing, MissingScope: scope, RequiredScopes: []Scope{scope}}}
}
