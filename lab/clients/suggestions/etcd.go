package main

import (
	"os"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	recipes "recipes/etcd"
)

var endpoints = []string{"127.0.0.1:" + os.Getenv("PORT")}

var etcd = map[string]forms{
	"etcd/backoff": {
		"before": func() any {
			reader := loggedIn()
			return values(retriedAtOnce(func() (*clientv3.GetResponse, error) {
				return reader.Get(ctx, argument, clientv3.WithPrefix())
			}))
		},
		"after": func() any { return values(must(recipes.ReadPrefixWithBackoff(ctx, loggedIn(), argument))) },
	},
	"etcd/reuse": {
		"before": func() any {
			return repeated(func() string {
				own := must(clientv3.New(clientv3.Config{Endpoints: endpoints}))
				defer own.Close()
				return values(must(own.Get(ctx, argument)))[0]
			})
		},
		"after": func() any {
			store := must(recipes.NewStore(clientv3.Config{Endpoints: endpoints}, zap.NewNop()))
			defer store.Close()
			return repeated(func() string { return string(must(store.Read(ctx, argument))) })
		},
	},
}

func loggedIn() *clientv3.Client {
	return must(clientv3.New(clientv3.Config{Endpoints: endpoints, Username: "reader", Password: "reader", Logger: zap.NewNop()}))
}

func values(response *clientv3.GetResponse) (all []string) {
	for _, each := range response.Kvs {
		all = append(all, string(each.Value))
	}
	return all
}
