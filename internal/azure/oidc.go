package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// oidcToken returns the token that Entra exchanges for one of its own.
func (s Settings) oidcToken(ctx context.Context, w *wire) (string, error) {
	switch {
	case s.OIDCToken != "" || s.OIDCTokenFilePath != "":
		return s.inlineOrFile(s.OIDCToken, s.OIDCTokenFilePath, "oidc_token")
	case s.OIDCRequestURL == "" || s.OIDCRequestToken == "":
		return "", errors.New("there is no token: set oidc_token, oidc_token_file_path, or oidc_request_url with oidc_request_token " +
			"(GitHub Actions sets those two in a job that has the permission id-token: write)")
	}
	token, err := s.requestOIDCToken(ctx, w)
	if err != nil {
		return "", fmt.Errorf("oidc_request_url: %w", err)
	}
	s.Secrets.Add(token)
	return token, nil
}

// hasFixedToken reports whether signing in rests on an OIDC token that was issued before the run, and may not be renewed.
func (s Settings) hasFixedToken() bool {
	other := cmp.Or(s.ClientCertificate, s.ClientCertificatePath, s.ClientSecret, s.ClientSecretFilePath)
	return s.UseOIDC && other == "" && (s.OIDCToken != "" || s.OIDCTokenFilePath != "" && !s.OIDCTokenIsRenewed)
}

// requestOIDCToken asks GitHub Actions or Azure Pipelines.
func (s Settings) requestOIDCToken(ctx context.Context, w *wire) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.OIDCRequestURL, nil)
	if err != nil {
		return "", err
	}
	if request.URL.Scheme != "https" {
		return "", errors.New("it must start with https://")
	}
	query := request.URL.Query()
	if s.ServiceConnectionID != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/json")
		query.Set("api-version", "7.1")
		query.Set("serviceConnectionId", s.ServiceConnectionID)
	} else if !query.Has("audience") {
		query.Set("audience", "api://AzureADTokenExchange")
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Authorization", "Bearer "+s.OIDCRequestToken)
	body, err := w.fetch(request)
	if err != nil {
		return "", err
	}
	var reply struct{ Value, OIDCToken string }
	if err := json.Unmarshal(body, &reply); err != nil || cmp.Or(reply.Value, reply.OIDCToken) == "" {
		return "", errors.New("its answer holds no token")
	}
	return cmp.Or(reply.Value, reply.OIDCToken), nil
}
