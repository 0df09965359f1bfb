// Retries a failed range read until ctx ends, after pauses that double up to 20-40 s and differ between replicas.
// It needs read access to the prefix. The same loop serves to reopen a watch.
package recipes

import (
	"context"
	"errors"
	"log"
	"math/rand"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

func ReadPrefixWithBackoff(ctx context.Context, etcd clientv3.KV, prefix string) (*clientv3.GetResponse, error) {
	for pause := 500 * time.Millisecond; ; pause = min(2*pause, 20*time.Second) {
		response, err := etcd.Get(ctx, prefix, clientv3.WithPrefix())
		if err == nil {
			return response, nil
		}
		log.Printf("reading %s: %v", prefix, err)
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), err)
		case <-time.After(pause + time.Duration(rand.Int63n(int64(pause)))):
		}
	}
}
