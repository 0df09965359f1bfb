// Builds one etcd client with the program's own logger, so that all calls share one connection and no logger is built.
// It needs clientv3 3.5 or later. Close it once, at shutdown, as that ends every user's watches and keep-alives.
package recipes

import (
	"context"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

// Store is safe for concurrent use. Build it at startup and pass it around.
type Store struct{ etcd *clientv3.Client }

func NewStore(config clientv3.Config, logger *zap.Logger) (*Store, error) {
	config.Logger = logger // Without one, each client builds its own, of about 450 KiB.
	etcd, err := clientv3.New(config)
	if err != nil {
		return nil, err
	}
	return &Store{etcd: etcd}, nil
}

// Read gives nil if there is no such key.
func (s *Store) Read(ctx context.Context, key string) ([]byte, error) {
	response, err := s.etcd.Get(ctx, key)
	if err != nil || len(response.Kvs) == 0 {
		return nil, err
	}
	return response.Kvs[0].Value, nil
}

func (s *Store) Close() error { return s.etcd.Close() }
