// Prints the size of each built-in kind's Go struct, which a list holds one of for every item.
package main

import (
	"fmt"

	"k8s.io/client-go/kubernetes/scheme"
)

func main() {
	for name, kind := range scheme.Scheme.AllKnownTypes() {
		fmt.Printf("%s/%s/%s %d\n", name.Group, name.Version, name.Kind, kind.Size())
	}
}
