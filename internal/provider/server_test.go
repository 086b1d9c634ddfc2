package provider

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"
)

func TestADetachedContextFollowsTheCallAndThenHoldsNothing(t *testing.T) {
	t.Parallel()
	type key struct{}
	ctx, interrupt := context.WithCancel(context.WithValue(t.Context(), key{}, "logger"))
	defer interrupt()
	kept, _ := detach(ctx, "", func(detached context.Context, _ string) (context.Context, error) {
		if detached.Value(key{}) != "logger" || detached.Err() != nil {
			t.Errorf("during the call, the value is %v and the error %v", detached.Value(key{}), detached.Err())
		}
		interrupt()
		select {
		case <-detached.Done():
		case <-time.After(time.Minute):
			t.Error("the interrupt did not reach the call")
		}
		return detached, nil
	})
	if value := kept.Value(key{}); value != nil {
		t.Errorf("after the call, the context still holds %v", value)
	}
}

func TestLogsAreSilencedOnlyWhenNoneIsAskedFor(t *testing.T) {
	for asked, want := range map[string]string{"NOTHING": "off", "TF_LOG": "", "TF_LOG_PROVIDER": "", "TF_LOG_SDK_PROTO": ""} {
		t.Run(asked, func(t *testing.T) {
			for _, variable := range append(os.Environ(), "TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_PROVIDER_RECONCILE") {
				if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "TF_") {
					t.Setenv(name, "")
				}
			}
			t.Setenv(asked, "debug")
			if err := silenceUnreadLogs(); err != nil {
				t.Fatal(err)
			}
			if got := os.Getenv("TF_LOG_PROVIDER_RECONCILE"); got != want {
				t.Errorf("the provider's level is %q, want %q", got, want)
			}
		})
	}
}
