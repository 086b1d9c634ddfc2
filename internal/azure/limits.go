package azure

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// RecordWritesPerMinute is how many record sets Private DNS lets a zone create, update or delete in a minute.
const RecordWritesPerMinute = 60

// armThrottles are the codes of the 429s that ARM sends for a whole subscription.
var armThrottles = []string{"SubscriptionRequestsThrottled", "TenantRequestsThrottled"}

// limit is one of Azure's documented allowances.
type limit struct {
	kind, scope string
	requests    int
	window      time.Duration
	// bucket says that the allowance is known to come back evenly.
	bucket bool
}

func (l limit) String() string { return fmt.Sprintf("%s in %s", l.kind, l.scope) }

// The positions in an ARM path, after its first slash.
const (
	atSubscription = 1
	atGroup        = 3
	atType         = 6
	atZone         = 7
	atChildType    = 8
	atChild        = 9
)

func segments(request *http.Request) []string {
	padded := make([]string, atChild+1)
	copy(padded, strings.Split(strings.ToLower(strings.Trim(request.URL.Path, "/")), "/"))
	return padded
}

// armLimit returns the bucket that a request draws on in Azure Resource Manager.
func armLimit(request *http.Request) limit {
	l := limit{kind: "writes", scope: "subscription " + segments(request)[atSubscription], requests: 10, window: time.Second, bucket: true}
	switch request.Method {
	case http.MethodGet:
		l.kind, l.requests = "reads", 25
	case http.MethodDelete:
		l.kind = "deletes"
	}
	return l
}

// dnsLimit returns the limit that a request draws on in Private DNS.
func dnsLimit(request *http.Request) limit {
	path := segments(request)
	scope := "zone " + path[atZone] + " of " + path[atSubscription] + "/" + path[atGroup]
	noun, name, writes, gets, lists := "record set", path[atChild], RecordWritesPerMinute, 200, 100
	switch {
	case path[atZone] != "" && path[atType] != "privatednszones":
		// Polls have no limit of their own.
		l := armLimit(request)
		l.kind = "polls"
		return l
	case path[atChildType] == "virtualnetworklinks":
		noun, gets, lists = "link", 100, 20
	case path[atChildType] == "":
		noun, name, writes, lists = "zone", path[atZone], 40, 60
		if request.Method != http.MethodGet || name == "" {
			scope = "subscription " + path[atSubscription]
		}
	}
	verb, requests := "updates", writes
	switch {
	case name == "":
		verb, requests = "lists", lists
	case request.Method == http.MethodGet:
		verb, requests = "reads", gets
	case request.Method == http.MethodDelete:
		verb = "deletes"
	case request.Header.Get("If-None-Match") != "":
		verb = "creates"
	}
	return limit{kind: noun + " " + verb, scope: scope, requests: requests, window: time.Minute}
}
