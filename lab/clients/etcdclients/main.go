// Reads from etcd through 100 clients, and prints the heap that each one keeps. Arguments: a mode and etcd's URL.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

const count = 100

var keys = make([]string, count)

func ownLoggers(endpoint string) (clients []*clientv3.Client) {
	for _, key := range keys {
		client, err := clientv3.New(clientv3.Config{Endpoints: []string{endpoint}})
		check(err)
		clients = append(clients, read(client, key))
	}
	return clients
}

func sharedLogger(endpoint string) (clients []*clientv3.Client) {
	logger := zap.NewNop()
	for _, key := range keys {
		client, err := clientv3.New(clientv3.Config{Endpoints: []string{endpoint}, Logger: logger})
		check(err)
		clients = append(clients, read(client, key))
	}
	return clients
}

func sharedClient(endpoint string) (clients []*clientv3.Client) {
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{endpoint}})
	check(err)
	for _, key := range keys {
		clients = append(clients, read(client, key))
	}
	return clients
}

func read(client *clientv3.Client, key string) *clientv3.Client {
	_, err := client.Get(context.Background(), "/absent/"+key)
	check(err)
	return client
}

func main() {
	before := liveHeap()
	var clients []*clientv3.Client
	switch endpoint := os.Args[2]; os.Args[1] {
	case "own-loggers":
		clients = ownLoggers(endpoint)
	case "shared-logger":
		clients = sharedLogger(endpoint)
	case "shared-client":
		clients = sharedClient(endpoint)
	}
	fmt.Println((liveHeap() - before) / count)
	// The connections stay open until the caller has looked at etcd.
	fmt.Scanln()
	runtime.KeepAlive(clients)
}

func liveHeap() int64 {
	var statistics runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&statistics)
	return int64(statistics.HeapAlloc)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
