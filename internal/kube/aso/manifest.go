package aso

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"terraform-provider-reconcile/internal/kube"
)

// tree is a JSON object.
type tree = map[string]any

// Manifest is a checked manifest with its patches applied.
type Manifest struct {
	// Address lacks the name or the namespace if the manifest does.
	Address Address
	Version string
	// fields is the labels, the annotations and the spec.
	fields tree
}

// PatchError is a fault in one of the patches.
type PatchError struct {
	Index int
	Err   error
}

func (e *PatchError) Error() string { return fmt.Sprintf("patches[%d]: %v", e.Index, e.Err) }

// Build reads a manifest, and applies JSON merge patches to it in order. Each is YAML or JSON.
func Build(manifest string, patches []string) (Manifest, error) {
	document, err := parse(manifest)
	if err != nil {
		return Manifest{}, err
	}
	built, err := read(withoutNulls(document))
	if err != nil {
		return Manifest{}, err
	}
	for i, text := range patches {
		if built.fields, err = patch(built.fields, text); err != nil {
			return Manifest{}, &PatchError{Index: i, Err: err}
		}
	}
	return built, nil
}

// CheckPatch reports what is wrong with a patch, whatever it is applied to.
func CheckPatch(text string) error {
	_, err := patch(tree{}, text)
	return err
}

// SameMeaning reports whether two texts spell the same document.
func SameMeaning(a, b string) bool {
	one, errA := parse(a)
	other, errB := parse(b)
	return errA == nil && errB == nil && reflect.DeepEqual(one, other)
}

func parse(text string) (tree, error) {
	var documents []any
	reader := kubeyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))))
	for {
		raw, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			raw, err = yaml.YAMLToJSONStrict(raw)
		}
		var document any
		if err == nil {
			err = kubejson.Unmarshal(raw, &document)
		}
		if err != nil {
			return nil, fmt.Errorf("it is neither YAML nor JSON: %w", err)
		}
		if document != nil {
			documents = append(documents, document)
		}
	}
	if len(documents) != 1 {
		return nil, fmt.Errorf("it must hold one document, and it holds %d", len(documents))
	}
	document, isObject := documents[0].(tree)
	if !isObject {
		return nil, errors.New("it must be an object, not a list or a single value")
	}
	if deeperThan(document, maxDepth) {
		return nil, fmt.Errorf("it is nested more than %d levels deep", maxDepth)
	}
	return document, nil
}

// maxDepth is several times that of any Azure resource. The list of a manifest's fields grows with its square.
const maxDepth = 100

func deeperThan(value any, levels int) bool {
	elements, nests := value.([]any)
	if object, ok := value.(tree); ok {
		elements, nests = slices.Collect(maps.Values(object)), true
	}
	return nests && (levels == 0 || slices.ContainsFunc(elements, func(element any) bool { return deeperThan(element, levels-1) }))
}

func withoutNulls(document tree) tree {
	for key, value := range document {
		if value == nil {
			delete(document, key)
		}
		elements, isList := value.([]any)
		if !isList {
			elements = []any{value}
		}
		for _, element := range elements {
			if inner, ok := element.(tree); ok {
				withoutNulls(inner)
			}
		}
	}
	return document
}

func read(document tree) (Manifest, error) {
	object := kube.Object{Object: document}
	gvk := object.GroupVersionKind()
	if _, err := ParseKind(gvk.GroupKind().String()); err != nil || !versionPattern.MatchString(gvk.Version) {
		return Manifest{}, fmt.Errorf("apiVersion %q and kind %q are not Azure Service Operator's, "+
			"such as network.azure.com/v1api20180901 and PrivateDnsZone", object.GetAPIVersion(), object.GetKind())
	}
	manifest := Manifest{Version: gvk.Version, fields: document}
	manifest.Address = Address{Kind: gvk.GroupKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
	if err := errors.Join(checkIfSet(document, "name", kube.CheckName), checkIfSet(document, "namespace", kube.CheckNamespace)); err != nil {
		return Manifest{}, err
	}

	// What the server fills in comes along when a manifest is copied from a cluster.
	for _, key := range []string{"apiVersion", "kind", "status"} {
		delete(document, key)
	}
	for _, key := range []string{"name", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(document, "metadata", key)
	}
	return manifest, checkFields(document)
}

func checkIfSet(document tree, key string, check func(string) error) error {
	text, set, err := unstructured.NestedString(document, "metadata", key)
	if err != nil {
		return fmt.Errorf("metadata.%s must be a string", key)
	} else if set {
		return check(text)
	}
	return nil
}

func patch(fields tree, text string) (tree, error) {
	document, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%w; a patch is a JSON merge patch, such as {\"spec\":{\"tags\":{\"team\":\"dns\"}}}", err)
	}
	if err := checkFields(document); err != nil {
		return nil, err
	}
	from, errFrom := json.Marshal(fields)
	changes, errChanges := json.Marshal(document)
	merged, err := jsonpatch.MergePatch(from, changes)
	if err := errors.Join(errFrom, errChanges, err); err != nil {
		return nil, err
	}
	var patched tree
	err = kubejson.Unmarshal(merged, &patched)
	return withoutNulls(patched), err
}

// checkFields allows a spec, labels and annotations, and of those none that the provider itself sets.
func checkFields(document tree) error {
	const only = "only spec, metadata.labels and metadata.annotations can be set besides the manifest's own apiVersion, kind, name and namespace"
	for _, key := range slices.Sorted(maps.Keys(document)) {
		if _, isObject := document[key].(tree); key != "metadata" && key != "spec" {
			return fmt.Errorf("it sets %s, and %s", key, only)
		} else if !isObject && document[key] != nil {
			return fmt.Errorf("%s must be an object", key)
		}
	}
	metadata, _ := document["metadata"].(tree)
	for _, section := range slices.Sorted(maps.Keys(metadata)) {
		check := map[string]func(key, value string) error{"labels": kube.CheckLabel, "annotations": checkAnnotation}[section]
		entries, isObject := metadata[section].(tree)
		if check == nil {
			return fmt.Errorf("it sets metadata.%s, and %s", section, only)
		} else if !isObject && metadata[section] != nil {
			return fmt.Errorf("metadata.%s must be an object", section)
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			value, isText := entries[key].(string)
			if !isText && entries[key] != nil {
				return fmt.Errorf("the value of %s in metadata.%s must be a string: put it in quotes", key, section)
			}
			if err := check(key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkAnnotation(key, _ string) error {
	switch key {
	case policyAnnotation, capzPausedAnnotation:
		return fmt.Errorf("the provider sets %s, so it cannot be declared: use if_exists, paused and on_destroy", key)
	case credentialAnnotation:
		return fmt.Errorf("the provider sets %s, so it cannot be declared: use credential_secret", key)
	default:
		return kube.CheckAnnotation(key)
	}
}

// Locate completes the manifest's address from the arguments, which it must not contradict.
func (m Manifest) Locate(namespace, name string) (Address, error) {
	address := m.Address
	for _, part := range []struct {
		what, argument string
		value          *string
	}{{"name", name, &address.Name}, {"namespace", namespace, &address.Namespace}} {
		switch own := *part.value; {
		case own == "" && part.argument == "":
			return address, fmt.Errorf("it has no metadata.%s: set that, or the %[1]s argument", part.what)
		case own != "" && part.argument != "" && own != part.argument:
			return address, fmt.Errorf("its metadata.%s is %q, which cannot override the %[1]s argument, %[3]q: remove one of the two",
				part.what, own, part.argument)
		}
		*part.value = cmp.Or(part.argument, *part.value)
	}
	return address, nil
}

// Export returns a manifest, in JSON, that asks for an object as it is. Annotations are left out, since
// most are the operator's notes.
func Export(object *kube.Object) (string, error) {
	metadata := tree{"name": object.GetName(), "namespace": object.GetNamespace()}
	labels := kube.Declarable(object.GetLabels())
	maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, operatorPrefix) })
	if len(labels) > 0 {
		metadata["labels"] = labels
	}
	encoded, err := json.Marshal(tree{"apiVersion": object.GetAPIVersion(), "kind": object.GetKind(), "metadata": metadata, "spec": object.Object["spec"]})
	return string(encoded), err
}
