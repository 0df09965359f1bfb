// Has informers fill through a watch in place of one large list, as they do by default from client-go v0.35.
// It needs v0.31 or later, and informers fall back to a list on a server without WatchList.
// Call it first in main and not in tests: behind a fake client, or a proxy that drops bookmarks, they may never sync.
package recipes

import "k8s.io/client-go/features"

func EnableWatchList() {
	features.ReplaceFeatureGates(withWatchList{features.FeatureGates()})
}

type withWatchList struct{ features.Gates }

func (gates withWatchList) Enabled(feature features.Feature) bool {
	return feature == features.WatchListClient || gates.Gates.Enabled(feature)
}
