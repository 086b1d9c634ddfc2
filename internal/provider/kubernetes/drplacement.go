package kubernetes

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/drplacement"
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/retry"
)

type controlModel struct {
	Namespace        types.String `tfsdk:"namespace"`
	Name             types.String `tfsdk:"name"`
	Policy           types.String `tfsdk:"dr_policy"`
	Placement        types.String `tfsdk:"placement"`
	PVCSelector      types.Object `tfsdk:"pvc_selector"`
	PreferredCluster types.String `tfsdk:"preferred_cluster"`
	Action           types.String `tfsdk:"action"`
	FailoverCluster  types.String `tfsdk:"failover_cluster"`
	TestCluster      types.String `tfsdk:"test_failover_cluster"`
	Namespaces       types.List   `tfsdk:"protected_namespaces"`
	Objects          types.Object `tfsdk:"kube_object_protection"`
	Wait             types.Bool   `tfsdk:"wait"`
	Labels           types.Map    `tfsdk:"labels"`
	Annotations      types.Map    `tfsdk:"annotations"`

	OwnsPlacement  types.Bool   `tfsdk:"owns_placement"`
	CurrentCluster types.String `tfsdk:"current_cluster"`
	Phase          types.String `tfsdk:"phase"`
	Progression    types.String `tfsdk:"progression"`
	Protected      types.Bool   `tfsdk:"protected"`
	PeerReady      types.Bool   `tfsdk:"peer_ready"`
	VolumeGroup    types.String `tfsdk:"global_volume_group"`
	LastSyncTime   types.String `tfsdk:"last_sync_time"`
}

func (m controlModel) move() drplacement.Move {
	return drplacement.Move{
		Action:          drplacement.Action(m.Action.ValueString()),
		FailoverCluster: m.FailoverCluster.ValueString(), PreferredCluster: m.PreferredCluster.ValueString(),
		TestCluster: m.TestCluster.ValueString(),
	}
}

func (f *family) drPlacementControl() *adapter.Resource[controlModel, drplacement.Spec, drplacement.Control] {
	run := &drplacement.Run{}
	return &adapter.Resource[controlModel, drplacement.Spec, drplacement.Control]{
		Name:        "dr_placement_control",
		Description: "A Ramen `DRPlacementControl`, which protects an application under a DR policy, and fails it over or relocates it.",
		Attributes:  controlAttributes(),
		Blocks:      map[string]schema.Block{drplacement.ObjectsArgument: objectsBlock()},
		Address:     []string{"namespace", "name"},
		Immutable:   []string{"dr_policy", "placement", "pvc_selector"},
		Timeout:     time.Hour,
		Driver: func() engine.ObjectType[drplacement.Spec, drplacement.Control] {
			return drplacement.Type(f.client, run)
		},
		Spec:     controlSpec,
		Model:    controlState,
		Validate: validateControl,
		Plan:     planControl,
		Reports: []adapter.Report{
			{
				Attributes: []string{"status", "phase", "progression", "protected", "peer_ready", "last_sync_time"},
				ChangedBy:  []string{"action", "failover_cluster", "preferred_cluster", "test_failover_cluster", drplacement.NamespacesArgument, drplacement.ObjectsArgument},
			},
			{Attributes: []string{"current_cluster"}, ChangedBy: []string{"action", "failover_cluster", "preferred_cluster"}},
			{Attributes: []string{"global_volume_group"}},
		},
		ParseID: parseNamespacedID,
		Lookup: &adapter.Lookup{
			Description: "Reads a Ramen `DRPlacementControl`, whoever owns it: where its application runs, and whether that is protected.",
			Omit:        []string{"owns_placement", "wait"},
			Reworded: map[string]string{
				"labels": foundLabels, "annotations": foundAnnotations, "action": "`Failover` or `Relocate`, if a move has been ordered.",
				"placement":                    "The name of the Placement that the application is deployed through.",
				"test_failover_cluster":        "The cluster that a drill is running on, if there is one.",
				drplacement.NamespacesArgument: "The namespaces of a discovered application.",
				drplacement.ObjectsArgument:    "How the application's Kubernetes objects are captured, if they are.",
			},
		},
		Lister: &adapter.Lister[drplacement.Control]{
			Description: "Lists DR placement controls.",
			Filters:     map[string]listschema.StringAttribute{"namespace": namespaceFilter()},
			List: func(_ context.Context, filters map[string]string, repeat retry.Func) ([]*engine.Object[drplacement.Control], error) {
				return drplacement.List(f.client, filters["namespace"], repeat)
			},
		},
	}
}

func controlAttributes() map[string]schema.Attribute {
	flag := func(description string) schema.BoolAttribute {
		return schema.BoolAttribute{MarkdownDescription: description, Computed: true}
	}
	return map[string]schema.Attribute{
		"namespace": schema.StringAttribute{
			MarkdownDescription: "The namespace on the hub that the application's Placement is in.", Required: true, Validators: checked(kube.CheckNamespace),
		},
		"name":      schema.StringAttribute{MarkdownDescription: "The object's name.", Required: true, Validators: checked(kube.CheckName)},
		"dr_policy": schema.StringAttribute{MarkdownDescription: "The name of the DR policy.", Required: true, Validators: checked(kube.CheckName)},
		"placement": schema.StringAttribute{
			MarkdownDescription: "The name of the Placement that the application is deployed through. If it is unset at create, the resource " +
				"makes one with its own name, and deletes it at destroy.",
			Optional: true, Computed: true, Validators: checked(kube.CheckName),
		},
		"pvc_selector": schema.SingleNestedAttribute{
			MarkdownDescription: "Selects the PersistentVolumeClaims to protect. `{ match_labels = {} }` selects all in the application's namespace.",
			Required:            true, Attributes: selectorFields("claim"),
		},
		"preferred_cluster": schema.StringAttribute{
			MarkdownDescription: "The cluster that the application runs on at first, and that `Relocate` moves it to.",
			Required:            true, Validators: checked(kube.CheckNamespace),
		},
		"action": schema.StringAttribute{
			MarkdownDescription: "`Failover` or `Relocate`. This and the two clusters are written at create and when you change them, " +
				"so no apply undoes a move that was made by hand.",
			Optional: true, Validators: []validator.String{stringvalidator.OneOf(string(drplacement.Failover), string(drplacement.Relocate))},
		},
		"failover_cluster": schema.StringAttribute{
			MarkdownDescription: "The cluster that `Failover` moves the application to.", Optional: true, Validators: checked(kube.CheckNamespace),
		},
		"test_failover_cluster": schema.StringAttribute{
			MarkdownDescription: "Starts a drill: a copy of the application runs on this cluster. Removing it reverts the drill, and " +
				"`action = \"Failover\"` to the same cluster promotes it.",
			Optional: true, Validators: checked(kube.CheckNamespace),
		},
		drplacement.NamespacesArgument: namespacesAttribute(),
		"wait": schema.BoolAttribute{
			MarkdownDescription: "With `false`, an apply returns once Ramen has the order, and not when it has carried it out. Defaults to `true`.",
			Optional:            true,
		},
		"labels":              labelsAttribute(),
		"annotations":         annotationsAttribute(),
		"owns_placement":      flag("Whether the resource made its Placement, and deletes it at destroy."),
		"current_cluster":     output("The cluster that Ramen last placed the application on."),
		"phase":               output("Ramen's phase, such as `Deployed`, `FailedOver` or `Relocated`."),
		"progression":         output("Ramen's step within the phase, which is `Completed` when nothing is left to do."),
		"protected":           flag("Whether the application's volumes are being replicated."),
		"peer_ready":          flag("Whether the other cluster is ready to take the application."),
		"global_volume_group": output("The group of applications that Ramen moves only all together, if this one is in any."),
		"last_sync_time":      output("When all volumes were last replicated, in RFC 3339. Null under a metro policy."),
	}
}

func validateControl(_ context.Context, config controlModel) diag.Diagnostics {
	diags := checkMetadata(config.Labels, config.Annotations)
	diags.Append(checkSelector(path.Root("pvc_selector"), config.PVCSelector)...)
	diags.Append(checkProtection(config)...)
	if config.move().Action == drplacement.Failover && config.FailoverCluster.IsNull() {
		diags.AddAttributeError(path.Root("failover_cluster"), "A failover needs a target",
			`With action = "Failover", set failover_cluster to the cluster that the application is to run on.`)
	}
	return diags
}

func planControl(ctx context.Context, planning adapter.Planning[controlModel]) (controlModel, diag.Diagnostics) {
	config, plan, state := planning.Config, planning.Plan, planning.State
	if state == nil {
		return planPlacement(planning, plan), nil
	}
	if plan.OwnsPlacement = state.OwnsPlacement; config.Placement.IsNull() {
		plan.Placement = state.Placement
	}
	// A spelling must not replace the control. An unknown part does, so that is planned again as a create.
	kept := plan
	if kept.PVCSelector = planSelector(ctx, plan.PVCSelector, state.PVCSelector); planning.Managed || planning.Imported || planning.Final(kept) {
		plan = kept
	}

	if !planning.Managed || planning.Policy.Paused {
		return plan, nil
	}

	from, was, next := state.CurrentCluster.ValueString(), state.move(), plan.move()
	target := next.Target()
	if plan.Action.IsUnknown() {
		target = ""
	}
	if plan.Namespace.Equal(state.Namespace) && plan.Name.Equal(state.Name) && plan.Placement.Equal(state.Placement) &&
		plan.Policy.Equal(state.Policy) && plan.PVCSelector.Equal(state.PVCSelector) {
		ordered := next.Action != was.Action || was.Target() == from
		waits := plan.Wait.IsNull() || plan.Wait.ValueBool()
		arrives := waits && state.VolumeGroup.IsNull()
		if from != "" && target != "" && target != from && planning.PolicyKnown && next.Action != "" && ordered && arrives {
			// A saved plan shows no warnings, so the move shows in its diff too.
			plan.CurrentCluster = types.StringValue(target)
		}
		return plan, nil
	}
	plan = planPlacement(planning, plan)
	if !plan.Namespace.IsUnknown() && !plan.Namespace.Equal(state.Namespace) {
		// That is another application.
		return plan, nil
	}
	// The driver checks too, for -replace and a taint, but cannot tell what a control of another name replaces.
	refusal := drplacement.CheckReplacement(state.Namespace.ValueString()+"/"+state.Name.ValueString(),
		drplacement.Site{Placement: state.Placement.ValueString(), OwnsPlacement: state.OwnsPlacement.ValueBool(), Cluster: from},
		drplacement.Site{Placement: plan.Placement.ValueString(), OwnsPlacement: config.Placement.IsNull(), Cluster: target},
		plan.Namespace.Equal(state.Namespace) && plan.Name.Equal(state.Name))
	if refusal != nil {
		return plan, diag.Diagnostics{diag.NewErrorDiagnostic(refusal.Summary, refusal.Detail)}
	}
	return plan, nil
}

// planPlacement gives a new control its Placement.
func planPlacement(planning adapter.Planning[controlModel], plan controlModel) controlModel {
	plan.Placement = planning.Config.Placement
	switch plan.OwnsPlacement = types.BoolValue(plan.Placement.IsNull()); {
	case planning.MayUse:
		// A control that is there already has a Placement.
		plan.OwnsPlacement, plan.Placement = types.BoolUnknown(), planning.Plan.Placement
	case plan.Placement.IsNull():
		plan.Placement = plan.Name
	}
	return plan
}

func controlSpec(_ context.Context, model controlModel) (drplacement.Spec, diag.Diagnostics) {
	spec := drplacement.Spec{
		Namespace: model.Namespace.ValueString(), Name: model.Name.ValueString(), Policy: model.Policy.ValueString(),
		Placement: model.Placement.ValueString(), OwnsPlacement: model.OwnsPlacement.ValueBool(),
		PVCSelector: selectorOf(model.PVCSelector), Move: model.move(), Metadata: metadataOf(model.Labels, model.Annotations),
		Protection: protectionOf(model), NoWait: model.Wait.Equal(types.BoolValue(false)),
	}
	return spec, nil
}

func controlState(_ context.Context, view adapter.View[controlModel, drplacement.Control]) (controlModel, diag.Diagnostics) {
	model, live := view.Prior, view.Object.Live
	model.Namespace, model.Name = types.StringValue(live.Object.GetNamespace()), types.StringValue(live.Object.GetName())
	model.Policy, model.Placement = types.StringValue(live.Spec.Policy.Name), types.StringValue(live.Spec.Placement.Name)
	model.PVCSelector = selectorValue(model.PVCSelector, live.Spec.PVCSelector)
	// State holds what was last applied, so that a move by hand is no difference for a plan to undo.
	if move, recorded := live.AppliedMove(); recorded || view.Imported {
		if view.Imported {
			move = live.Spec.Move
		}
		model.Action, model.FailoverCluster, model.PreferredCluster = optional(string(move.Action)), optional(move.FailoverCluster), optional(move.PreferredCluster)
		model.TestCluster = optional(move.TestCluster)
	}
	model.Namespaces, model.Objects = visibleProtection(view)
	model.Labels = visibleLabels(model.Labels, live.Object, view.Declared, view.Imported)
	model.Annotations = visibleAnnotations(model.Annotations, live.Object, view.Declared, view.Imported)

	model.OwnsPlacement, model.CurrentCluster = types.BoolValue(live.OwnsPlacement()), optional(live.CurrentCluster())
	model.Phase, model.Progression, model.LastSyncTime = optional(live.Status.Phase), optional(live.Status.Progression), optional(live.Status.LastSyncTime)
	model.VolumeGroup = optional(live.VolumeGroup())
	model.Protected, model.PeerReady = types.BoolValue(live.Holds("Protected")), types.BoolValue(live.Holds("PeerReady"))
	return model, nil
}
