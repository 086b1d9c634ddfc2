package retry

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestTriesThatOverlapCountAsOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var host Host
		for round := 1; round <= fewTries; round++ {
			began := time.Now()
			time.Sleep(Patience)
			for range 10 {
				if givenUp := host.Failed(began); givenUp != (round == fewTries) {
					t.Fatalf("round %d of ten parallel tries: given up is %t", round, givenUp)
				}
			}
		}
	})
}

func TestAHostThatIsSilentForItsFirstSecondsIsRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var host Host
		for range 50 {
			if host.Failed(time.Now()) {
				t.Fatal("it was given up within five seconds")
			}
			time.Sleep(100 * time.Millisecond)
		}
		host.Answered()
		time.Sleep(time.Hour)
		if host.Failed(time.Now()) {
			t.Error("a host that has answered was given up")
		}
	})
}
