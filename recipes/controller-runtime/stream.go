// Has the cache fill through a watch in place of one large list, as it does by default from controller-runtime v0.23.
// It needs v0.19 or later, and the cache falls back to a list on a server without WatchList.
// Call it first in main, and leave watch bookmarks on: without them, or behind a proxy that drops them, it never syncs.
package recipes

import "k8s.io/client-go/features"

func EnableWatchList() {
	features.ReplaceFeatureGates(withWatchList{features.FeatureGates()})
}

type withWatchList struct{ features.Gates }

func (gates withWatchList) Enabled(feature features.Feature) bool {
	return feature == features.WatchListClient || gates.Gates.Enabled(feature)
}
