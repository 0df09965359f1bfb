// Installs and lists a release with Helm 4, kept in ConfigMaps.
package main

import (
	"helm.sh/helm/v4/pkg/action"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/kube"
)

func main() {
	empty := &chart.Chart{Metadata: &chart.Metadata{APIVersion: "v2", Name: "empty", Version: "1.0.0"}}
	config := action.NewConfiguration()
	check(config.Init(cli.New().RESTClientGetter(), "ns-02", "configmap"))
	install := action.NewInstall(config)
	install.ReleaseName, install.Namespace, install.WaitStrategy = "four", "ns-02", kube.HookOnlyStrategy
	_, err := install.Run(empty, nil)
	check(err)
	_, err = action.NewStatus(config).Run("four")
	check(err)

	everywhere := action.NewConfiguration()
	check(everywhere.Init(cli.New().RESTClientGetter(), "", "secret"))
	_, err = action.NewList(everywhere).Run()
	check(err)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
