// Command assay-lab-node is the first process inside the lab's namespaces. Only the lab starts it.
package main

import (
	"fmt"
	"os"

	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
)

func main() {
	if err := node.Run(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "assay-lab-node:", err)
		os.Exit(1)
	}
}
