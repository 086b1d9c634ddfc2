package adapter

import "terraform-provider-reconcile/internal/engine"

type shape struct{}

type shortcut[M any, S engine.Spec, L any] struct{ kind *Resource[M, S, L] }

func (s shortcut[M, S, L]) addTo(surface *Surface, typeName string) {
	surface.Resources = surface.Resources[:len(surface.Resources)-1]
	surface.addResource(typeName, s.kind.newResource, s.kind.Bulk, s.kind.noteLoaded)
}

func (s *Surface) addShortcut(typeName string, kind interface{ addTo(*Surface, string) }) {
	kind.addTo(s, typeName)
}
