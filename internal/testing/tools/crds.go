//go:build tools

// Package tools pins the programs that build this project, and the API modules that the sandbox's CRDs come from.
package tools

import (
	_ "github.com/Azure/azure-service-operator/v2/api/network/v1api20180901"
	_ "github.com/Azure/azure-service-operator/v2/api/network/v1api20200601"
	_ "github.com/openshift/api/network/v1alpha1"
	_ "github.com/ramendr/ramen/api/v1alpha1"
	_ "open-cluster-management.io/api/cluster/v1"
	_ "open-cluster-management.io/api/cluster/v1beta1"
	_ "open-cluster-management.io/api/work/v1"
)
