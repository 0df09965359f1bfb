"""Real kube-apiservers and etcds on loopback, for the cluster tests and the calibration."""
