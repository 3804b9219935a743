package crm

import (
	"context"
	"net/http"
	"net/http/cookiejar"

	"golang.org/x/oauth2"

	"remit.dev/remit/api/v1alpha1"
	"remit.dev/remit/internal/remote"
)

// Grant signs a person in, and returns their grant for the Executor "crm". It is for a server that pods can
// reach: that has a private address, at which `remit connect` discovers nothing.
func (s *Server) Grant(person string) v1alpha1.GrantSpec {
	config := oauth2.Config{
		ClientID: "native", RedirectURL: "http://127.0.0.1/callback", Scopes: []string{"crm", "offline_access"},
		Endpoint: oauth2.Endpoint{AuthURL: s.URL + "/auth", TokenURL: s.URL + "/token", AuthStyle: oauth2.AuthStyleInParams},
	}
	jar, err := cookiejar.New(nil)
	s.check(err)
	var code string
	browser := &http.Client{Transport: s.Client().Transport, Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if next.URL.Path != "/callback" {
			return nil
		}
		code = next.URL.Query().Get("code")
		return http.ErrUseLastResponse
	}}
	ctx, url, verifier := context.WithValue(context.Background(), oauth2.HTTPClient, browser), s.URL+"/mcp", oauth2.GenerateVerifier()
	resource := oauth2.SetAuthURLParam("resource", url)
	page := config.AuthCodeURL("", resource, oauth2.S256ChallengeOption(verifier), oauth2.ApprovalForce, oauth2.SetAuthURLParam("login_hint", person))
	if _, err := fetch(ctx, browser, page, nil); code == "" {
		s.t.Fatal("no code was given: ", err)
	}
	token, err := config.Exchange(ctx, code, resource, oauth2.VerifierOption(verifier))
	s.check(err)
	return v1alpha1.GrantSpec{
		Person: person, Executor: "crm", URL: url, Resource: url, TokenURL: config.Endpoint.TokenURL, ClientID: config.ClientID, Tokens: remote.TokensOf(token),
	}
}
