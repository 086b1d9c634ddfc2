package drplacement

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// Advise names the application in each summary, since Terraform shows only one of the warnings that share a summary.
func (d driver) Advise(ctx context.Context, decision engine.Decision, want Spec, found *object) ([]engine.Notice, error) {
	var notices []engine.Notice
	var err error
	subject, follows := "Application "+want.ImportID(), found != nil && d.follows(decision, want)
	if follows {
		if refusal := CheckReplacement(want.ImportID(), found.Live.site(), want.site(decision.Unknown)); refusal != nil {
			return []engine.Notice{*refusal}, nil
		}
	}
	updates := decision.Action == engine.ActionUpdate || decision.Action == engine.ActionAdopt
	switch {
	case decision.Action == engine.ActionDelete && decision.Reason == "":
		if err := checkAtRest(ctx, d.client.AsPlanned(), found.Live); err != nil {
			return kube.Foresee(subject+" cannot lose its protection now", err)
		}
		if d.client.NotePlanned(want.ref(), nil); found.Live.OwnsPlacement() {
			d.client.NotePlanned(found.Live.placementRef(), nil)
		}
		return []engine.Notice{endOfProtection(found.Live, decision.ReplacedBy != "")}, nil
	case kube.Unsettled(decision), d.client.PlansUnsettled(ramen.Policies.Named("", want.Policy)):
	case found == nil && decision.Action == engine.ActionCreate, d.client.PlansDelete(want.ref()), follows && !updates:
		subject += " cannot be protected so"
		err = d.adviseOfCreate(ctx, want.forCreate())
	case updates:
		subject += " cannot be moved so"
		notices, err = d.adviseOfMove(ctx, want, found.Live, decision.Changes)
	}
	if errors.Is(err, errAbsent) {
		return []engine.Notice{missing(want, err, decision.Replaces || follows)}, nil
	} else if err != nil {
		return kube.Foresee(subject, err)
	}
	return notices, nil
}

// missing is no refusal for a new application, since another provider may be about to make what it names.
func missing(want Spec, cause error, replaces bool) engine.Notice {
	notice := engine.Notice{
		Summary: "Application " + want.ImportID() + " needs an object that is missing", Refusal: replaces,
		Detail: fmt.Sprintf("Unless this apply makes it first, the apply will fail. %v.", cause),
	}
	if replaces {
		notice.Detail += " By then the old protection would have ended, so if this configuration makes that object, first apply it with -target."
	}
	return notice
}

func (d driver) adviseOfCreate(ctx context.Context, want Spec) error {
	if _, err := checkPolicy(ctx, d.client.AsPlanned(), want); err != nil {
		return err
	}
	_, err := checkPlacement(ctx, d.client.AsPlanned(), want)
	return err
}

func (d driver) adviseOfMove(ctx context.Context, want Spec, live Control, changes []diff.Change) ([]engine.Notice, error) {
	next := live.Spec.with(changes)
	if next == live.Spec.Move {
		return nil, nil
	}
	if err := checkMove(ctx, d.client.AsPlanned(), want, live, next); err != nil {
		return nil, err
	}
	from, to := live.CurrentCluster(), next.Target()
	if from == "" || from == to {
		return nil, nil
	}
	policy, err := ramen.GetPolicy(ctx, d.client.AsPlanned(), want.Policy)
	if policy == nil {
		return nil, err
	}
	verb, detail := "relocate", fmt.Sprintf("It stops on %s, its last writes are replicated, and it starts on %s. The apply waits until that is complete.", from, to)
	if next.Action == Failover {
		verb, detail = "fail over", fmt.Sprintf("It starts on %s from the data that is there. The apply waits until it is serving, and not for %s.", to, from)
	}
	detail += " " + live.dataAge(policy.Metro(), next.Action)
	if !live.Holds("PeerReady") {
		detail += fmt.Sprintf("\n%s may not be ready to take it: it is %s.", to, live.step())
	}
	return []engine.Notice{{Summary: fmt.Sprintf("Application %s will %s from %s to %s", live.id(), verb, from, to), Detail: detail}}, nil
}

func (c Control) dataAge(metro bool, action Action) string {
	synced, err := time.Parse(time.RFC3339, c.Status.LastSyncTime)
	switch {
	case metro:
		return "The clusters replicate synchronously, so no data is lost."
	case err != nil:
		return "Ramen reports no sync of its volumes, so their data may not be there."
	}
	age := fmt.Sprintf("Its last sync was at %s, %s ago.", c.Status.LastSyncTime, max(0, time.Since(synced)).Round(time.Second))
	if action == Failover {
		age += " What it has written since then is lost."
	}
	return age
}

func endOfProtection(live Control, replaced bool) engine.Notice {
	notice := engine.Notice{
		Summary: "Application " + live.id() + " will no longer be protected",
		Detail:  "Ramen stops replicating its volumes and erases their metadata in S3, so it cannot fail over.",
	}
	if replaced {
		notice.Summary = "Application " + live.id() + " will be unprotected until it has been replicated again"
		notice.Detail = "Its DRPlacementControl has to be replaced. " + notice.Detail + " The new one starts replication from nothing."
	}
	if live.OwnsPlacement() {
		notice.Detail += fmt.Sprintf(" Its Placement %s is deleted too, and whatever deploys through that may remove the application from its cluster.",
			live.Spec.Placement.Name)
	}
	return notice
}
