// Installs, upgrades and lists a release with Helm 3.
package main

import (
	"log"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/cli"
)

func configure(namespace string) *action.Configuration {
	config := new(action.Configuration)
	check(config.Init(cli.New().RESTClientGetter(), namespace, "", log.Printf))
	return config
}

func main() {
	empty := &chart.Chart{Metadata: &chart.Metadata{APIVersion: "v2", Name: "empty", Version: "1.0.0"}}
	config := configure("ns-01")
	install := action.NewInstall(config)
	install.ReleaseName, install.Namespace = "three", "ns-01"
	_, err := install.Run(empty, nil)
	check(err)
	_, err = action.NewUpgrade(config).Run("three", empty, nil)
	check(err)
	_, err = action.NewHistory(config).Run("three")
	check(err)
	_, err = action.NewGetValues(config).Run("three")
	check(err)

	everywhere := action.NewList(configure(""))
	everywhere.Filter, everywhere.Selector, everywhere.Limit = "^three", "status=deployed", 1
	_, err = everywhere.Run()
	check(err)
	inOne := action.NewList(config)
	inOne.AllNamespaces = true
	_, err = inOne.Run()
	check(err)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
