"""What Go's libraries have in common: apimachinery's options and selectors, reflectors and go.mod."""
