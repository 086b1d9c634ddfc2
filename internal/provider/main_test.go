package provider_test

import (
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }
