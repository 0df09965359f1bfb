// Lists and gets through cli-runtime's Builder.
package main

import (
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/resource"
)

func main() {
	flags := genericclioptions.NewConfigFlags(true)
	visit(resource.NewBuilder(flags).Unstructured().ResourceTypeOrNameArgs(true, "cm,deploy").Do())
	visit(resource.NewBuilder(flags).Unstructured().NamespaceParam("ns-01").ResourceNames("pods", "obj-000001").Do())

	paged := resource.NewBuilder(flags).Unstructured().NamespaceParam("ns-01").AllNamespaces(true)
	paged.RequestChunksOf(20)
	visit(paged.ResourceTypes("secrets").LabelSelectorParam("team=platform").Do())

	onNode := resource.NewBuilder(flags).Unstructured().NamespaceParam("ns-01").FieldSelectorParam("spec.nodeName=node-001")
	visit(onNode.ResourceTypeOrNameArgs(true, "pods").Do())
}

func visit(result *resource.Result) {
	if _, err := result.Infos(); err != nil {
		panic(err)
	}
}
