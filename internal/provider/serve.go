package provider

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

// Serve runs the provider until Terraform stops it. With debug, it prints how Terraform attaches.
func Serve(version string, debug bool) error {
	server, err := NewServer(version, os.Getenv)
	if err != nil {
		return err
	}
	var options []tf6server.ServeOpt
	if debug {
		options = append(options, tf6server.WithManagedDebug())
	} else if err := silenceUnreadLogs(); err != nil {
		return err
	}
	outliveFirstSIGTERM()
	// The heap is small, so it would be collected many times a second. This is never touched, and takes no memory itself.
	ballast := make([]byte, 16<<20)
	defer runtime.KeepAlive(ballast)
	return tf6server.Serve(Address, func() tfprotov6.ProviderServer { return server }, options...)
}

// outliveFirstSIGTERM lets a create return its state when a CI runner signals the whole process group. Terraform
// takes that signal for an interrupt, and stops the provider itself. A second one ends the process.
func outliveFirstSIGTERM() {
	signalled, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	context.AfterFunc(signalled, stop)
}

// silenceUnreadLogs turns logging off unless the user has asked for some. Otherwise the SDKs write every trace
// line for Terraform to parse and drop, which takes a quarter of the provider's CPU time.
func silenceUnreadLogs() error {
	asked := slices.ContainsFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return value != "" && (strings.HasPrefix(name, "TF_LOG") || name == "TF_TEMP_LOG_PATH")
	})
	if asked {
		return nil
	}
	var err error
	for _, logger := range []string{"SDK", "SDK_PROTO", "SDK_FRAMEWORK", "PROVIDER_RECONCILE"} {
		err = errors.Join(err, os.Setenv("TF_LOG_"+logger, "off"))
	}
	return err
}
