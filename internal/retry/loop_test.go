package retry

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestALaggingAnswerIsBelievedAfterItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		missing, start := errors.New("missing"), time.Now()
		err := new(Loop).Run(t.Context(), func(context.Context) error { return Lagging(missing, time.Minute) })
		if took := time.Since(start); !errors.Is(err, missing) || took < time.Minute || took > time.Minute+longestPause {
			t.Errorf("got %v after %v", err, took)
		}
	})
}

func TestAWaitEndsWhenItIsWoken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wake, start, tries := make(chan struct{}), time.Now(), 0
		time.AfterFunc(7*time.Second, func() { close(wake) })
		err := new(Loop).Run(t.Context(), func(context.Context) error {
			if tries++; tries == 1 {
				return Until(errors.New("not ready"), wake, time.Minute)
			}
			return nil
		})
		if took := time.Since(start); err != nil || took != 7*time.Second {
			t.Errorf("got %v after %v", err, took)
		}
	})
}
