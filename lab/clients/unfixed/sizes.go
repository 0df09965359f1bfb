package main

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func printSizes(ctx context.Context, reader client.Reader) {
	key := client.ObjectKey{Namespace: "ns-01", Name: "obj-000001"}
	var secret corev1.Secret
	check(reader.Get(ctx, key, &secret))
	var settings corev1.ConfigMap
	check(reader.Get(ctx, key, &settings))
	fmt.Println(secret.UID, len(secret.Data), settings.UID, len(settings.Data))
}
