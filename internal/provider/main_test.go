package provider_test

import (
	"testing"

	"terraform-provider-reconcile/internal/provider/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }
