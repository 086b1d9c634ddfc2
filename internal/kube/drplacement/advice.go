package drplacement

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
	"terraform-provider-reconcile/internal/ledger"
)

func (d driver) Advise(ctx context.Context, decision engine.Decision, want Spec, found *object) ([]engine.Notice, error) {
	if decision.Intent == engine.IntentDestroy {
		return d.adviseOfDestroy(ctx, decision, want, found)
	}
	creates := kube.Creates(decision, engine.Key(ramen.ControlNoun, want.ImportID()))
	if found != nil {
		if refusal := checkSuccessor(decision, want, found.Live, creates); refusal != nil {
			return []engine.Notice{*refusal}, nil
		}
	}
	var notices []engine.Notice
	var err error
	replaces := decision.Replaces
	if creates && found != nil {
		replaces = true
	}
	switch {
	case creates:
		notices, err = d.adviseOfCreate(ctx, decision, want.forCreate(), replaces)
		if found != nil && err == nil {
			err = checkDiscovered(found.Live, want.Protection)
		}
		if sound := err == nil && notices == nil; sound && replaces {
			notices, err = d.adviseOfReplacement(ctx, decision, want, found)
		} else if sound && found == nil {
			notices, err = d.adviseOfRemains(ctx, decision, want.forCreate())
		}
	case kube.Unsettled(decision):
	case decision.Action == engine.ActionUpdate || decision.Action == engine.ActionAdopt:
		if notices, err = d.adviseOfMove(ctx, decision, want, found.Live); err != nil {
			break
		}
		var more []engine.Notice
		more, err = d.adviseOfProtection(ctx, decision, want, found.Live)
		notices = append(notices, more...)
	}
	if isAbsent(err) {
		return []engine.Notice{missing(want, err, replaces)}, nil
	} else if err != nil {
		notices, err = engine.Foresee(err)
	}
	if replaces {
		return fatal(notices), err
	}
	return notices, err
}

// fatal is for a replacement's refusals, since the old control is gone by the time that the apply could refuse.
func fatal(notices []engine.Notice) []engine.Notice {
	for i := range notices {
		notices[i].Fatal = notices[i].Refusal
	}
	return notices
}

// adviseOfRemains says what a new control takes over from one that an earlier run had.
func (d driver) adviseOfRemains(ctx context.Context, decision engine.Decision, want Spec) ([]engine.Notice, error) {
	notices, err := adviseOfSaved(ctx, d.client.Shared(), want)
	if err != nil || want.Action != Failover || kube.Unsettled(decision) {
		return notices, err
	}
	more, err := adviseOfTakeOver(ctx, d.client.Shared(), want)
	return append(notices, more...), err
}

// adviseOfReplacement is for its create. found may be nil.
func (d driver) adviseOfReplacement(ctx context.Context, decision engine.Decision, want Spec, found *object) (notices []engine.Notice, err error) {
	var old *predecessor
	if notes := ledger.Notes[*predecessor](decision.Ledger, engine.Key(ramen.ControlNoun, want.ImportID())); len(notes) > 0 {
		old = notes[0]
	} else if found != nil {
		// After a taint the destroy is not planned, and so has said nothing. Nor is it with -replace, where Terraform drops this warning.
		old = &predecessor{Control: found.Live, declared: want.Declares()}
		if old.CurrentCluster() != "" && !kube.Terminating(old.Object) {
			notices = append(notices, old.gapInProtection(""))
		}
	}
	if len(decision.Unknown) == 0 {
		err = d.rehearse(ctx, decision.CurrentOwner, want.forCreate(), old)
	}
	return notices, err
}

func (d driver) adviseOfDestroy(ctx context.Context, decision engine.Decision, want Spec, found *object) ([]engine.Notice, error) {
	deletes := decision.Action == engine.ActionDelete && decision.Reason == ""
	if deletes {
		if refusal := checkPredecessor(decision, found.Live); refusal != nil {
			return []engine.Notice{*refusal}, nil
		}
	}
	if notices, err := d.client.AdviseOfReplacement(ctx, decision, want.ref()); notices != nil || err != nil || !deletes {
		return notices, err
	}
	if err := checkAtRest(ctx, d.client.Shared(), found.Live); err != nil {
		return engine.Foresee(err)
	}
	if decision.Successor == "" {
		return nil, nil
	}
	old := &predecessor{Control: found.Live, declared: want.Declares()}
	ledger.Note(decision.Ledger, engine.Key(ramen.ControlNoun, want.ImportID()), old)
	if len(old.undeclared()) > 0 && decision.ReplacedBy != want.ImportID() {
		notices, err := engine.Foresee(old.refuseOtherName())
		return fatal(notices), err
	}
	return []engine.Notice{old.gapInProtection(decision.Successor)}, nil
}

// missing is no refusal for a new application, since another provider may be about to make what it names.
func missing(want Spec, cause error, replaces bool) engine.Notice {
	notice := engine.Notice{
		Summary: summary(want.ImportID(), needsMissing), Fatal: replaces,
		Detail: fmt.Sprintf("Unless this apply makes it first, the apply will fail. %v.", cause),
	}
	if replaces {
		notice.Detail = fmt.Sprintf("%v. A replacement ends the old protection first, so if this configuration makes that object, "+
			"add it in an earlier apply, or with -target.", cause)
	}
	return notice
}

func (d driver) adviseOfCreate(ctx context.Context, decision engine.Decision, want Spec, replaces bool) ([]engine.Notice, error) {
	read := d.client.Shared()
	var policy *ramen.Policy
	if want.Policy != "" {
		var err error
		policy, err = checkPolicy(ctx, read, want)
		planned := decision.Ledger.Has(engine.Key(ramen.PolicyNoun, want.Policy), ledger.Create, ledger.Use)
		if comes := isAbsent(err) && planned && !replaces; err != nil && !comes {
			return nil, err
		}
	}
	if kube.Unsettled(decision) {
		return nil, nil
	}
	if err := checkRenamed(ctx, read, want, decision.CurrentOwner, decision.Ledger); err != nil {
		notices, err := engine.Foresee(err)
		return fatal(notices), err
	}
	if policy == nil {
		_, err := checkPlacement(ctx, read, want)
		return nil, err
	}
	if _, err := d.checkNew(ctx, read, want, *policy, decision.CurrentOwner); err != nil {
		return nil, err
	}
	err := checkOverlap(ctx, read, want, want.Protection, *policy, decision.Ledger)
	if decision.Ledger.Has(engine.Key(ramen.ControlNoun, want.ImportID()), ledger.Delete) {
		// It replaces a control of its own name, which must not be deleted on a chance.
		return nil, err
	}
	return unlessOtherGoes(err)
}

// unlessOtherGoes words an overlap with a control whose turn in this plan may be still to come.
func unlessOtherGoes(err error) ([]engine.Notice, error) {
	return kube.ForeseeUnless("deletes the other", err)
}

func (d driver) adviseOfProtection(ctx context.Context, decision engine.Decision, want Spec, live Control) ([]engine.Notice, error) {
	if !slices.ContainsFunc(decision.Changes, func(c diff.Change) bool { return c.Field == NamespacesArgument || c.Field == ObjectsArgument }) {
		return nil, nil
	}
	next := want.Protection.over(live, nil)
	if err := checkDiscovered(live, next); err != nil {
		return nil, err
	}
	return unlessOtherGoes(checkProtection(ctx, d.client.Shared(), want, live, next))
}

// gapInProtection takes no successor from a create, which cannot tell a taint from a new address.
func (p *predecessor) gapInProtection(successor engine.Successor) engine.Notice {
	notice := engine.Notice{
		Summary: "Application " + p.ID() + " will be unprotected until it has been replicated again",
		Detail: "Its DRPlacementControl has to be replaced. Ramen stops replicating its volumes and erases their metadata in S3, " +
			"so it cannot fail over. The new one starts replication from nothing.",
	}
	const goes = "is deleted too, and whatever deploys through it may remove the application from its cluster."
	switch placement := p.Spec.Placement.Name; {
	case !p.OwnsPlacement():
	case successor == "":
		notice.Detail += fmt.Sprintf(" After a taint, its Placement %s stays. If its resource was renamed and has no moved block, that %s", placement, goes)
	case successor == engine.SameAddress:
		notice.Detail += fmt.Sprintf(" Its Placement %s stays, unless the new one names another. Then that %s", placement, goes)
	default:
		notice.Detail += fmt.Sprintf(" Its Placement %s %s", placement, goes)
	}
	if undeclared := p.undeclared(); len(undeclared) > 0 {
		notice.Detail += " The new one keeps what the configuration does not have:" + ramen.Bullets(undeclared)
	}
	return notice
}
