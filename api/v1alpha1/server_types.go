package v1alpha1

// Server is something that a runner reaches over HTTP.
type Server struct {
	// URL is an http or https URL.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url"`

	ServerOptions `json:",inline"`
}

// ServerOptions are the settings of every request to a server.
type ServerOptions struct {
	// CABundle holds, in PEM, the certificates that are trusted in place of the public ones.
	// +kubebuilder:validation:MaxLength=262144
	// +optional
	CABundle string `json:"caBundle,omitempty"`

	// Headers are sent as they are. A credential belongs in auth.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Headers map[string]string `json:"headers,omitempty"`
}

// Auth is the credential for a server. A Secret's new value is used from the next call on.
// +kubebuilder:validation:ExactlyOneOf=bearer;header;basic;oauth;serviceAccount
type Auth struct {
	// Bearer sends a token in the Authorization header.
	// +optional
	Bearer *SecretValue `json:"bearer,omitempty"`

	// Header sends a value in a header of its own.
	// +optional
	Header *HeaderAuth `json:"header,omitempty"`

	// Basic sends a user name and a password.
	// +optional
	Basic *BasicAuth `json:"basic,omitempty"`

	// OAuth gets access tokens with a client's credentials.
	// +optional
	OAuth *OAuth `json:"oauth,omitempty"`

	// ServiceAccount sends a short-lived token of a service account in the same namespace.
	// +optional
	ServiceAccount *ServiceAccountAuth `json:"serviceAccount,omitempty"`
}

// SecretValue is a value that a Secret holds.
type SecretValue struct {
	// SecretKeyRef names the Secret and its key.
	SecretKeyRef SecretKeyRef `json:"secretKeyRef"`
}

// HeaderAuth is a credential in a header of its own.
type HeaderAuth struct {
	// Name is the header's name.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^[-A-Za-z0-9_]+$`
	Name string `json:"name"`

	// Prefix goes before the value, as "token " does.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Prefix string `json:"prefix,omitempty"`

	SecretValue `json:",inline"`
}

// BasicAuth is a user name and a password.
type BasicAuth struct {
	// Username is the user's name.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^[^:]*$`
	Username string `json:"username"`

	// Password is the user's password.
	Password SecretValue `json:"password"`
}

// OAuth is a client that gets its own access tokens (the client credentials grant).
type OAuth struct {
	// TokenURL is the authorization server's token endpoint.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	TokenURL string `json:"tokenURL"`

	// ClientID identifies the client.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	ClientID string `json:"clientID"`

	// ClientSecret is the client's secret.
	ClientSecret SecretValue `json:"clientSecret"`

	// Scopes are asked for with each token.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Scopes []string `json:"scopes,omitempty"`

	// Parameters are added to each token request, such as audience or resource. For an MCP server,
	// resource defaults to its URL.
	// +kubebuilder:validation:MaxProperties=16
	// +optional
	Parameters map[string]string `json:"parameters,omitempty"`
}

// ServiceAccountAuth is a short-lived token of a service account.
type ServiceAccountAuth struct {
	Reference `json:",inline"`

	// Audience is whom the token is for. Without it the token is for the cluster's own API server, so
	// the URL must be https://kubernetes.default.svc, whose CA is then trusted.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Audience string `json:"audience,omitempty"`
}

// Secrets returns the Secret values that the credential is made of. A nil Auth has none.
func (a *Auth) Secrets() []SecretKeyRef {
	switch {
	case a == nil || a.ServiceAccount != nil:
		return nil
	case a.Header != nil:
		return []SecretKeyRef{a.Header.SecretKeyRef}
	case a.Basic != nil:
		return []SecretKeyRef{a.Basic.Password.SecretKeyRef}
	case a.OAuth != nil:
		return []SecretKeyRef{a.OAuth.ClientSecret.SecretKeyRef}
	default:
		return []SecretKeyRef{a.Bearer.SecretKeyRef}
	}
}
